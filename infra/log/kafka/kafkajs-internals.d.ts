// The parts of kafkajs's wire protocol that it does not export. Its version is pinned for these.
declare module "kafkajs/src/protocol/encoder.js" {
  export default class Encoder {
    constructor(initialBytes?: number);
    readonly buffer: Buffer;
    writeInt8(value: number): this;
    writeInt16(value: number): this;
    writeInt32(value: number): this;
    writeInt64(value: number): this;
    writeVarInt(value: number): this;
    writeString(value: string | null): this;
    writeBytes(value: Buffer): this;
    writeVarIntBytes(value: Buffer | string | null): this;
    writeBuffer(value: Buffer): this;
  }
}

declare module "kafkajs/src/protocol/decoder.js" {
  export default class Decoder {
    constructor(buffer: Buffer);
    forward(bytes: number): void;
    readInt16(): number;
    readInt32(): number;
    readInt64(): bigint;
    readVarInt(): number;
    readVarLong(): unknown;
    readString(): string | null;
    readBytes(): Buffer | null;
    readVarIntBytes(): Buffer | null;
  }
}

declare module "kafkajs/src/protocol/error.js" {
  const errors: { createErrorFromCode(code: number): Error };
  export default errors;
}

declare module "kafkajs/src/protocol/recordBatch/crc32C/index.js" {
  export default function crc32C(bytes: Buffer): number;
}

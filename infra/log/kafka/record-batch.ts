// Log records in Kafka's record batches: the seal in a header, and the body in Confluent's wire format.
//
// kafkajs would unpack a compressed batch to any size, and anyone who may write to an inbox could send one that fills a
// reader's memory. So the batches of the log's own topics are read and written here.
import { constants, gzipSync } from "node:zlib";
import Decoder from "kafkajs/src/protocol/decoder.js";
import Encoder from "kafkajs/src/protocol/encoder.js";
import crc32C from "kafkajs/src/protocol/recordBatch/crc32C/index.js";
import type { LogRecord, StoredRecord } from "../port.ts";
import { CODECS, unpackWithin } from "./codecs.ts";
import { FRAME_BYTES, framed, schemaIdIn } from "./wire.ts";

const SEAL_HEADER = Buffer.from("pawl-seal");
const EMPTY = Buffer.alloc(0);

/** A smaller record would save too little to pay for compressing it. */
const WORTH_COMPRESSING_BYTES = 1_024;
/** Pawl's own batches hold one record of at most 1 MB. A tool that copies a topic may put several in one. */
const MAX_BATCH_BYTES = 16_000_000;
/** A page ends with the batch that takes it past either of these. */
const PAGE_BYTES = 2_000_000;
const PAGE_RECORDS = 10_000;

/** Where the fields of a batch's header start. Those that are not listed stay zero, or -1 for "no producer id". */
// biome-ignore format: in the order of the header
const AT = {
  length: 8, leaderEpoch: 12, magic: 16, checksum: 17, attributes: 21, lastOffsetDelta: 23,
  firstTimestamp: 27, maxTimestamp: 35, producer: 43, count: 57, records: 61,
};
const BATCH_VERSION = 2;
const CODEC_BITS = 7;

export function encodeBatch({ seal, body }: LogRecord, schemaId: number): Buffer {
  const fields = new Encoder(body.length + 256)
    .writeInt8(0) // attributes
    .writeVarInt(0) // timestamp, from the batch's
    .writeVarInt(0) // offset, likewise
    .writeVarIntBytes(null) // key
    .writeVarIntBytes(framed(body, schemaId))
    .writeVarInt(1)
    .writeVarIntBytes(SEAL_HEADER)
    .writeVarIntBytes(seal).buffer;
  const plain = new Encoder(fields.length + 8).writeVarIntBytes(fields).buffer;
  const packed = body.length < WORTH_COMPRESSING_BYTES ? plain : gzipSync(plain, { level: constants.Z_BEST_SPEED });
  const isPacked = packed.length < plain.length;

  const batch = Buffer.concat([Buffer.alloc(AT.records), isPacked ? packed : plain]);
  const now = BigInt(Date.now());
  batch.writeInt32BE(batch.length - AT.leaderEpoch, AT.length);
  batch.writeInt8(BATCH_VERSION, AT.magic);
  batch.writeInt16BE(isPacked ? CODECS.gzip : CODECS.none, AT.attributes);
  batch.writeBigInt64BE(now, AT.firstTimestamp);
  batch.writeBigInt64BE(now, AT.maxTimestamp);
  batch.fill(0xff, AT.producer, AT.count);
  batch.writeInt32BE(1, AT.count);
  batch.writeUInt32BE(crc32C(batch.subarray(AT.attributes)), AT.checksum);
  return batch;
}

/** The records from offset `from` on. Whatever another producer wrote still takes up its offset, and has an empty seal. */
export async function decodeBatches(batches: Buffer, from: number): Promise<StoredRecord[]> {
  const page: StoredRecord[] = [];
  let bytes = 0;
  for (const batch of wholeBatchesIn(batches)) {
    if (bytes > PAGE_BYTES || page.length >= PAGE_RECORDS) break;
    const first = Number(batch.readBigInt64BE(0));
    const codec = batch.readInt16BE(AT.attributes) & CODEC_BITS;
    const records = await unpackWithin(MAX_BATCH_BYTES, codec, batch.subarray(AT.records));
    bytes += records?.length ?? MAX_BATCH_BYTES;
    const stored = records
      ? recordsIn(new Decoder(records), first, batch.readInt32BE(AT.count))
      : unreadable(Math.max(first, from), first + batch.readInt32BE(AT.lastOffsetDelta));
    for (const record of stored) if (record.offset >= from && page.push(record) === PAGE_RECORDS) break;
  }
  return page;
}

/** A broker may cut the last batch of an answer short. */
function* wholeBatchesIn(batches: Buffer): Generator<Buffer> {
  for (let start = 0; start + AT.records <= batches.length; ) {
    const end = start + AT.leaderEpoch + batches.readUInt32BE(start + AT.length);
    if (end > batches.length) return;
    yield batches.subarray(start, end);
    start = end;
  }
}

/** The broker has checked that the records are well formed. */
function* recordsIn(records: Decoder, first: number, count: number): Generator<StoredRecord> {
  for (let index = 0; index < count; index++) {
    const fields = new Decoder(records.readVarIntBytes() ?? EMPTY);
    fields.forward(1); // attributes
    fields.readVarLong(); // timestamp
    const offset = first + fields.readVarInt();
    fields.readVarIntBytes(); // key
    const value = fields.readVarIntBytes() ?? EMPTY;
    const seals: (Buffer | null)[] = [];
    for (let headers = fields.readVarInt(); headers > 0; headers--) {
      const [name, content] = [fields.readVarIntBytes(), fields.readVarIntBytes()];
      if (name?.equals(SEAL_HEADER)) seals.push(content);
    }
    const seal = seals.length === 1 && schemaIdIn(value) !== undefined ? seals[0] : null;
    yield seal ? { offset, seal, body: value.subarray(FRAME_BYTES) } : { offset, seal: EMPTY, body: value };
  }
}

function* unreadable(first: number, last: number): Generator<StoredRecord> {
  for (let offset = first; offset <= last; offset++) yield { offset, seal: EMPTY, body: EMPTY };
}

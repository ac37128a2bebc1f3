// Other teams' producers compress their batches, and so may a broker. Each library loads when it is first needed.
import { gunzipSync } from "node:zlib";
import kafkajs from "kafkajs";

/** By their numbers in a batch's attributes. */
export const CODECS = { none: 0, gzip: 1, snappy: 2, lz4: 3, zstd: 4 };

/** Where there would be more than `maxBytes`, it throws or gives more, but never much more. */
type Decompress = (packed: Buffer, maxBytes?: number) => Uint8Array | Promise<Uint8Array>;

const DECOMPRESSORS: Record<number, () => Decompress | Promise<Decompress>> = {
  [CODECS.none]: () => (packed) => packed,
  [CODECS.gzip]: () => (packed, maxOutputLength) => gunzipSync(packed, { maxOutputLength }),
  // It shrinks nothing to less than a twenty-second. Its library joins chunks in quadratic time, so it gets one at a time.
  async [CODECS.snappy]() {
    const { decompress } = (await import("kafkajs-snappy")).default();
    return async (packed) => Buffer.concat(await Promise.all(snappyChunks(packed).map(decompress)));
  },
  async [CODECS.lz4]() {
    const { decompress } = await import("lz4js");
    return (packed, maxBytes) => decompress(packed, maxBytes && maxBytes + 1);
  },
  async [CODECS.zstd]() {
    const { Decompress } = await import("fzstd");
    return (packed, maxBytes = Number.POSITIVE_INFINITY) => {
      const chunks: Uint8Array[] = [];
      let bytes = 0;
      new Decompress((chunk) => {
        bytes += chunk.length;
        if (bytes > maxBytes) throw new Error("the batch is too large");
        chunks.push(chunk);
      }).push(packed, true);
      return Buffer.concat(chunks);
    };
  },
};

const SNAPPY_FRAMING = { magic: Buffer.from("\x82SNAPPY\0", "latin1"), headerBytes: 16 };

/** Java's producers frame their chunks, each after its length. Others send one, bare. */
function snappyChunks(packed: Buffer): Buffer[] {
  if (!packed.subarray(0, SNAPPY_FRAMING.magic.length).equals(SNAPPY_FRAMING.magic)) return [packed];
  const chunks: Buffer[] = [];
  for (let start = SNAPPY_FRAMING.headerBytes; start < packed.length; start += 4 + packed.readUInt32BE(start))
    chunks.push(packed.subarray(start + 4, start + 4 + packed.readUInt32BE(start)));
  return chunks;
}

function decompressorOf(codec: number): Decompress | Promise<Decompress> {
  const load = DECOMPRESSORS[codec];
  if (!load) throw new Error(`a batch has the compression ${codec}, which Pawl does not know`);
  return load();
}

/** Undefined if the batch cannot be unpacked, or would take more than `maxBytes`. */
export async function unpackWithin(maxBytes: number, codec: number, packed: Buffer): Promise<Buffer | undefined> {
  const decompress = await decompressorOf(codec);
  try {
    const { buffer, byteOffset, length } = await decompress(packed, maxBytes);
    return length > maxBytes ? undefined : Buffer.from(buffer, byteOffset, length);
  } catch {
    return undefined;
  }
}

/** kafkajs can unpack only gzip. The table is its global one, so a codec that the user's own program has put there stays. */
export function addDecompressors(): void {
  const codecs = kafkajs.CompressionCodecs as Record<number, () => unknown>;
  for (const codec of [CODECS.snappy, CODECS.lz4, CODECS.zstd]) {
    const decompress = async (packed: Buffer) => Buffer.from(await (await decompressorOf(codec))(packed));
    try {
      codecs[codec]?.();
    } catch {
      codecs[codec] = () => ({ decompress });
    }
  }
}

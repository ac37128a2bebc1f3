// Other teams' producers compress their batches, and so may a broker. Each library loads when it is first needed.
import { gunzipSync } from "node:zlib";
import kafkajs from "kafkajs";

/** By their numbers in a batch's attributes. */
export const CODECS = { none: 0, gzip: 1, snappy: 2, lz4: 3, zstd: 4 };

/** Each throws a RangeError where it would give more than `maxBytes`. */
const DECOMPRESSORS: Record<number, (packed: Buffer, maxBytes: number) => Uint8Array | Promise<Uint8Array>> = {
  [CODECS.none]: (packed) => packed,
  [CODECS.gzip]: (packed, maxOutputLength) => gunzipSync(packed, { maxOutputLength }),
  // It shrinks nothing to less than a twenty-second, so it needs no limit.
  [CODECS.snappy]: async (packed) => (await import("kafkajs-snappy")).default().decompress(packed),
  async [CODECS.lz4](packed, maxBytes) {
    const lz4 = await import("lz4js");
    if (Number(lz4.decompressBound(packed)) > maxBytes) throw new RangeError("the batch is too large");
    return lz4.decompress(packed);
  },
  async [CODECS.zstd](packed, maxBytes) {
    const { Decompress } = await import("fzstd");
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    new Decompress((chunk) => {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new RangeError("the batch is too large");
      chunks.push(chunk);
    }).push(packed, true);
    return Buffer.concat(chunks);
  },
};

/** Undefined if the batch would take more than `maxBytes`. */
export async function unpackWithin(maxBytes: number, codec: number, packed: Buffer): Promise<Buffer | undefined> {
  const decompress = DECOMPRESSORS[codec];
  if (!decompress) throw new Error(`a batch has the compression ${codec}, which Pawl does not know`);
  try {
    const { buffer, byteOffset, length } = await decompress(packed, maxBytes);
    return length > maxBytes ? undefined : Buffer.from(buffer, byteOffset, length);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** kafkajs can unpack only gzip. The table is its global one, so a codec that the user's own program has put there stays. */
export function addDecompressors(): void {
  const codecs = kafkajs.CompressionCodecs as Record<number, () => unknown>;
  for (const codec of [CODECS.snappy, CODECS.lz4, CODECS.zstd]) {
    try {
      codecs[codec]?.();
    } catch {
      codecs[codec] = () => ({ decompress: (packed: Buffer) => unpackWithin(Number.POSITIVE_INFINITY, codec, packed) });
    }
  }
}

import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import snappy from "kafkajs-snappy";
import lz4 from "lz4js";
import { expect, test } from "vitest";
import { CODECS, unpackWithin } from "../../../infra/log/kafka/codecs.ts";
import { decodeBatches, encodeBatch } from "../../../infra/log/kafka/record-batch.ts";

const seal = Buffer.from("signed");

function batchAt(offset: number, body: Buffer): Buffer {
  const batch = encodeBatch({ seal, body }, 1);
  batch.writeBigInt64BE(BigInt(offset));
  return batch;
}

test("a page begins at the asked offset, and leaves out a batch that the broker cut short", async () => {
  const bodies = [Buffer.from("small"), Buffer.alloc(5_000, "repeats"), randomBytes(5_000), Buffer.from("cut")];
  const batches = bodies.map((body, offset) => batchAt(offset, body));
  expect(batches.map(({ length }) => length < 300)).toEqual([true, true, false, true]);
  const page = await decodeBatches(Buffer.concat(batches).subarray(0, -1), 1);
  expect(page).toEqual([1, 2].map((offset) => ({ offset, seal, body: bodies[offset] })));
});

test("an answer of many small batches that are large once unpacked gives a page of bounded size", async () => {
  const batches = Array.from({ length: 20 }, (_, offset) => batchAt(offset, Buffer.alloc(900_000)));
  expect((await decodeBatches(Buffer.concat(batches), 0)).map(({ offset }) => offset)).toEqual([0, 1, 2]);
});

/** In Java's framing, with a chunk for each 100,000 bytes. */
async function snappyZeros(bytes: number): Promise<Buffer> {
  const chunk = Buffer.from(await snappy().compress({ buffer: Buffer.alloc(100_000) }));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(chunk.length);
  const header = Buffer.from("82534e41505059000000000100000001", "hex");
  return Buffer.concat([header, ...Array.from({ length: bytes / 100_000 }, () => [length, chunk]).flat()]);
}

/** A frame with a window of 128 KB, of blocks that each repeat a zero 100,000 times. */
function zstdZeros(blocks: number): Buffer {
  const block = (isLast: boolean) => {
    const bytes = Buffer.alloc(4);
    bytes.writeUIntLE((100_000 << 3) | 2 | Number(isLast), 0, 3);
    return bytes;
  };
  const header = Buffer.from("28b52ffd0038", "hex");
  return Buffer.concat([header, ...Array.from({ length: blocks }, (_, index) => block(index === blocks - 1))]);
}

test.each([
  ["gzip", (bytes: number) => gzipSync(Buffer.alloc(bytes))],
  ["snappy", snappyZeros],
  ["lz4", (bytes: number) => Buffer.from(lz4.compress(Buffer.alloc(bytes)))],
  ["zstd", (bytes: number) => zstdZeros(bytes / 100_000)],
])("%s is unpacked within a limit, and not past it", async (codec, zeros) => {
  expect((await unpackWithin(5_000_000, CODECS[codec], await zeros(200_000)))?.equals(Buffer.alloc(200_000))).toBe(
    true,
  );
  expect(await unpackWithin(5_000_000, CODECS[codec], await zeros(6_000_000))).toBeUndefined();
});

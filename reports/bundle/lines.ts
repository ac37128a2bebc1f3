// The lines of a file with their places in it, in bounded memory.
import type { FileHandle } from "node:fs/promises";
import { MAX_LINE_BYTES } from "./format.ts";

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 0x0a;

export interface TextLine {
  /** Trimmed, which also drops a byte order mark. */
  text: string;
  /** Counts from 1. */
  number: number;
  /** In bytes. */
  start: number;
  end: number;
}

/** Yields the lines of a chunk at a time, without the blank ones. A line past the limit is the last, and is cut short. */
export async function* linesOf(file: FileHandle, from = 0, to = Number.POSITIVE_INFINITY): AsyncGenerator<TextLine[]> {
  let held = Buffer.alloc(0);
  let [start, number] = [from, 0];
  for (let last = false; !last; ) {
    const position = start + held.length;
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, to - position));
    const { bytesRead } = await file.read(chunk, 0, chunk.length, position);
    last = bytesRead === 0 || held.length > MAX_LINE_BYTES;
    if (!last) held = Buffer.concat([held, chunk.subarray(0, bytesRead)]);
    const lines: TextLine[] = [];
    while (held.length > 0) {
      const length = held.indexOf(NEWLINE) + 1 || (last ? held.length : 0);
      if (length === 0) break;
      const text = held.toString("utf8", 0, length).trim();
      number++;
      if (text !== "") lines.push({ text, number, start, end: start + length });
      held = held.subarray(length);
      start += length;
    }
    yield lines;
  }
}

/** Undefined if the file does not start with one. */
export async function firstLine(file: FileHandle): Promise<TextLine | undefined> {
  for await (const [line] of linesOf(file, 0, MAX_LINE_BYTES)) if (line) return line;
  return undefined;
}

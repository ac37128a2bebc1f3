// Reads the lines of a file in bounded memory. Unlike node:readline, it gives each line's position in bytes, which is
// needed to read a page again, and it limits the length of a line.
import type { FileHandle } from "node:fs/promises";
import { MAX_LINE_BYTES } from "./format.ts";

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 0x0a;

export interface TextLine {
  /** Trimmed, which also drops a byte order mark. */
  text: string;
  /** Counts from 1. */
  number: number;
  /** The line's position in the file, in bytes. */
  start: number;
  end: number;
}

/** Yields the lines of one chunk at a time, without blank lines. It cuts a line that is too long, and stops there. */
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

/** The first line that is not blank, if the start of the file has one. */
export async function firstLine(file: FileHandle): Promise<TextLine | undefined> {
  for await (const [line] of linesOf(file, 0, MAX_LINE_BYTES)) if (line) return line;
  return undefined;
}

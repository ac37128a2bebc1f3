// A file, a pipe or standard input, read once from front to back: as bytes, and as text whose lines all end in \n.
import type { Hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { Decoder, withNewlines } from "../../infra/files/text.ts";
import { messageOf } from "../../schemas/errors.ts";
import type { InputReport } from "./report.ts";

const HEAD_BYTES = 256 * 1024;

const READ_FAILURES: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "does not exist",
  EISDIR: "is a folder; give a CSV, Excel, JSON or JSON Lines file",
  EACCES: "cannot be read: permission denied",
};

export interface Piece {
  bytes: Buffer;
  isLast: boolean;
}

/** There is always a first piece, and it holds enough of the file to tell its format and find its header. */
export async function* readBytes(path: string, report: InputReport, hash: Hash): AsyncGenerator<Piece, void> {
  let held: Buffer[] = [];
  let totalBytes = 0;
  try {
    const stream: AsyncIterable<Buffer> = path === "-" ? process.stdin : createReadStream(path);
    for await (const bytes of stream) {
      if (totalBytes >= HEAD_BYTES) {
        yield { bytes: Buffer.concat(held), isLast: false };
        held = [];
      }
      hash.update(bytes);
      held.push(bytes);
      totalBytes += bytes.length;
    }
  } catch (error) {
    const code = (error as NodeJS.ErrnoException).code ?? "";
    throw report.unusable(READ_FAILURES[code] ?? `cannot be read: ${messageOf(error)}`);
  }
  yield { bytes: Buffer.concat(held), isLast: true };
}

export async function* readText(
  pieces: AsyncIterable<Piece>,
  encoding: string | undefined,
  report: InputReport,
): AsyncGenerator<string, void> {
  let decoder: Decoder | undefined;
  let line = 1;
  let endedInReturn = false;
  for await (const { bytes, isLast } of pieces) {
    decoder ??= new Decoder(bytes, encoding);
    const decoded = decoder.decode(bytes, isLast);
    let text = withNewlines(endedInReturn ? decoded.text.replace(/^\n/, "") : decoded.text);
    if (decoded.text) endedInReturn = decoded.text.endsWith("\r");
    // DOS tools such as `copy` end a file with Ctrl-Z.
    if (isLast && text.endsWith("\x1a")) text = text.slice(0, -1);
    line += countNewlines(text);
    if (decoded.failed) {
      const fix =
        "save the file as UTF-8, or name its encoding, as in --encoding windows-1252 (Western Europe) or windows-1250 (Central Europe)";
      throw report.fatal({ line }, `this line is not ${decoder.encoding} text; ${fix}`);
    }
    yield text;
  }
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

// A file, a pipe or standard input as a stream of text whose lines all end in \n. It is read once, front to back.
import { createReadStream } from "node:fs";
import { messageOf } from "../../schemas/errors.ts";
import { type Decoder, decoderFor, whyNotText } from "./encoding.ts";
import type { Report } from "./report.ts";

const HEAD_BYTES = 256 * 1024;

const READ_FAILURES: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "does not exist",
  EISDIR: "is a folder; give a CSV, JSON or JSON Lines file",
  EACCES: "cannot be read: permission denied",
};

/** The first piece holds enough of the file to tell its format and find its header. */
export async function* readText(path: string, report: Report): AsyncGenerator<string, void> {
  let decoder: Decoder | undefined;
  let line = 1;
  let endedInReturn = false;
  for await (const { bytes, isLast } of readBytes(path, report)) {
    const isFirst = decoder === undefined;
    decoder ??= chooseDecoder(bytes, report);
    const decoded = decoder.decode(bytes, isLast);
    let text = isFirst ? decoded.text.replace(/^\ufeff+/, "") : decoded.text;
    if (endedInReturn && text.startsWith("\n")) text = text.slice(1);
    if (decoded.text) endedInReturn = decoded.text.endsWith("\r");
    text = text.replace(/\r\n?/g, "\n");
    // DOS tools such as `copy` end a file with Ctrl-Z.
    if (isLast && text.endsWith("\x1a")) text = text.slice(0, -1);
    const zeroAt = text.indexOf("\0");
    line += countNewlines(zeroAt < 0 ? text : text.slice(0, zeroAt));
    if (zeroAt >= 0) throw report.fatal({ line }, "there is a zero byte here; the file is binary, or mixes encodings");
    if (decoded.fault) throw report.fatal({ line }, decoded.fault);
    yield text;
  }
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

function chooseDecoder(start: Buffer, report: Report): Decoder {
  const cause = whyNotText(start);
  if (cause) throw report.unusable(cause);
  return decoderFor(start, () => report.notes.add("The file is not UTF-8, and was read as Windows-1252."));
}

async function* readBytes(path: string, report: Report): AsyncGenerator<{ bytes: Buffer; isLast: boolean }> {
  let held: Buffer[] = [];
  let totalBytes = 0;
  try {
    const stream: AsyncIterable<Buffer> = path === "-" ? process.stdin : createReadStream(path);
    for await (const bytes of stream) {
      if (totalBytes >= HEAD_BYTES) {
        yield { bytes: Buffer.concat(held), isLast: false };
        held = [];
      }
      held.push(bytes);
      totalBytes += bytes.length;
    }
  } catch (error) {
    const code = (error as NodeJS.ErrnoException).code ?? "";
    throw report.unusable(READ_FAILURES[code] ?? `cannot be read: ${messageOf(error)}`);
  }
  yield { bytes: Buffer.concat(held), isLast: true };
}

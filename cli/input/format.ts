// Tells a file's format from how it starts, and reads its rows. The extension only breaks ties.
import { findLayout } from "./csv/layout.ts";
import { readRecords } from "./csv/records.ts";
import { readTable } from "./csv/table.ts";
import { readJsonDocument } from "./json/document.ts";
import { readJsonLines } from "./json/lines.ts";
import { MAX_ROW_CHARACTERS } from "./limits.ts";
import type { ReadContext } from "./options.ts";
import type { InputReport } from "./report.ts";
import { type Piece, readText } from "./text.ts";
import type { RawRow } from "./values/raw.ts";

// An object that its line does not leave open, then another on the next line.
const TWO_OBJECT_LINES = /^\s*\{[^\n]*[^\s[{,:][^\S\n]*\n\s*\{/;
const OBJECT_OR_ARRAY_OF_ROWS = /^\s*(\{\s*["}]|\[\s*[[\]{"])/;

const ZIP = "504b0304";
const OTHER_FORMATS: Record<string, string> = {
  d0cf11e0: "is an old or password-protected Excel workbook; save it as .xlsx with no password, or as CSV",
  "1f8b": "is compressed with gzip; unpack it, or pipe it in and give - as the file",
  "255044462d": "is a PDF; give a CSV, Excel, JSON or JSON Lines file",
};

export async function readRawRows(
  path: string,
  pieces: AsyncGenerator<Piece, void>,
  context: ReadContext,
): Promise<AsyncIterable<RawRow>> {
  const { members, options, report } = context;
  const first = (await pieces.next()).value as Piece;
  const signature = first.bytes.toString("hex", 0, 8);
  for (const [start, cause] of Object.entries(OTHER_FORMATS)) {
    if (signature.startsWith(start)) throw report.unusable(cause);
  }
  if (!signature.startsWith(ZIP)) {
    return readTextRows(path, readText(resume(first, pieces), options.encoding, report), context);
  }
  if (!members) throw report.unusable("is a workbook, which needs a plan or worker whose input is an object");
  const { readWorkbook } = await import("./workbook.ts");
  return readWorkbook(resume(first, pieces), { ...context, members });
}

async function readTextRows(path: string, text: AsyncGenerator<string, void>, context: ReadContext) {
  const { members, report } = context;
  const head = await readHead(text, report);
  const start = head.trimStart();
  const isNamedLines = /\.(jsonl|ndjson)$/i.test(path);
  if (TWO_OBJECT_LINES.test(start) || (isNamedLines && !members)) return readJsonLines(resume(head, text), context);
  if (OBJECT_OR_ARRAY_OF_ROWS.test(start)) return readJsonDocument(resume(head, text), context);

  const layout = members && findLayout(head, { ...context, members });
  if (!layout?.namesFields) {
    if (isNamedLines) return readJsonLines(resume(head, text), context);
    if (/\.json$/i.test(path) || /^[[{]/.test(start)) return readJsonDocument(resume(head, text), context);
    if (start.startsWith("<")) throw report.unusable("is HTML or XML; give a CSV, Excel, JSON or JSON Lines file");
  }
  if (!members) throw report.unusable("is not JSON, and CSV needs a plan or worker whose input is an object");
  if (!layout) throw report.unusable("has no header and no rows");
  const records = readRecords(resume(head.slice(layout.offset), text), layout, report);
  return readTable(records, layout, { ...context, members });
}

/** Reads on to the first piece that is not blank. */
async function readHead(text: AsyncGenerator<string, void>, report: InputReport): Promise<string> {
  let head = "";
  for (let piece = await text.next(); !piece.done; piece = await text.next()) {
    head += piece.value;
    if (piece.value.trim() !== "") return head;
    if (head.length > MAX_ROW_CHARACTERS)
      throw report.unusable(`starts with over ${MAX_ROW_CHARACTERS} blank characters`);
  }
  throw report.unusable("is empty");
}

async function* resume<T>(head: T, rest: AsyncIterable<T>): AsyncGenerator<T> {
  yield head;
  yield* rest;
}

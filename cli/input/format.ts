// Tells a file's format from how it starts, and reads its rows. The extension only breaks ties.
import { findLayout } from "./csv/layout.ts";
import { readTable } from "./csv/table.ts";
import { readJsonDocument } from "./json/document.ts";
import { readJsonLines } from "./json/lines.ts";
import { MAX_ROW_CHARACTERS } from "./limits.ts";
import type { Report } from "./report.ts";
import { membersOf } from "./values/members.ts";
import type { RawRow } from "./values/raw.ts";
import type { Schema } from "./values/shape.ts";

// An object that its line does not leave open, then another on the next line.
const TWO_OBJECT_LINES = /^\s*\{[^\n]*[^\s[{,:][^\S\n]*\n\s*\{/;
const OBJECT_OR_ARRAY_OF_ROWS = /^\s*(\{\s*["}]|\[\s*[[\]{"])/;

export async function readRawRows(
  path: string,
  text: AsyncGenerator<string, void>,
  schema: Schema,
  report: Report,
): Promise<AsyncIterable<RawRow>> {
  const head = await readHead(text, report);
  const members = membersOf([schema]);
  const context = { members, report };
  const start = head.trimStart();
  const isNamedLines = /\.(jsonl|ndjson)$/i.test(path);
  if (TWO_OBJECT_LINES.test(start) || (isNamedLines && !members)) return readJsonLines(resume(head, text), context);
  if (OBJECT_OR_ARRAY_OF_ROWS.test(start)) return readJsonDocument(resume(head, text), context);

  const layout = members && findLayout(head, members);
  if (!layout?.namesFields) {
    if (isNamedLines) return readJsonLines(resume(head, text), context);
    if (/\.json$/i.test(path) || /^[[{]/.test(start)) return readJsonDocument(resume(head, text), context);
    if (start.startsWith("<")) throw report.unusable("is HTML or XML; give a CSV, JSON or JSON Lines file");
  }
  if (!members) throw report.unusable("is not JSON, and CSV needs a plan or worker whose input is an object");
  if (!layout) throw report.unusable("has no header and no rows");
  return readTable(resume(head.slice(layout.offset), text), layout, members, report);
}

/** Reads on to the first piece that is not blank. */
async function readHead(text: AsyncGenerator<string, void>, report: Report): Promise<string> {
  let head = "";
  for (let piece = await text.next(); !piece.done; piece = await text.next()) {
    head += piece.value;
    if (piece.value.trim() !== "") return head;
    if (head.length > MAX_ROW_CHARACTERS)
      throw report.unusable(`starts with over ${MAX_ROW_CHARACTERS} blank characters`);
  }
  throw report.unusable("is empty");
}

async function* resume(head: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield head;
  yield* rest;
}

// The rows of an .xlsx workbook. Its sheet is read as a CSV file's table is, except that number cells are known as such.
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import readSheets from "read-excel-file/node";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { layoutOfRecords } from "./csv/layout.ts";
import type { CsvRecord } from "./csv/records.ts";
import { readTable } from "./csv/table.ts";
import { MAX_WORKBOOK_BYTES } from "./limits.ts";
import type { TableContext } from "./options.ts";
import { type InputReport, quote } from "./report.ts";
import type { Piece } from "./text.ts";
import type { RawRow } from "./values/raw.ts";

const TOO_LARGE = `unpacks to over ${MAX_WORKBOOK_BYTES / 1e6} MB; save the sheet as CSV, which has no limit`;
const ERROR_CELL = /(<(?:\w+:)?c\s[^<>]*\bt=)["']e["']/g;
/** A formula, then no value or an empty one. A program that writes a workbook may leave them for Excel to work out. */
const FORMULA_WITH_NO_VALUE =
  /<c\s(?![^<>]*t="str")[^<>]*\br="(\w+)"[^<>]*><f[^<>]*>(?:[^<]*<\/f>)?(?:<v ?\/>|<v><\/v>)?<\/c>/;
/** A format such as 00000 shows the number 123 as 00123. */
const PADDING_FORMAT = /formatCode="[\\\- ]*0[\\\- ]*0[0\\\- ]*"/;

export async function readWorkbook(
  pieces: AsyncIterable<Piece>,
  context: TableContext,
): Promise<AsyncIterable<RawRow>> {
  const { options, report } = context;
  const { sheets, padsNumbers } = await unpack(await readWhole(pieces, report), report);
  const tables = sheets.flatMap(({ sheet: name, data }) => {
    const records = data.map((cells, index) => recordOf(cells, index + 1, padsNumbers));
    const layout = layoutOfRecords(records, context);
    return layout ? [{ name, records, layout }] : [];
  });
  const names = tables.map(({ name }) => quote(name)).join(", ");
  const candidates = tables.filter(({ name, layout }) =>
    options.sheet === undefined ? layout.namesFields || tables.length === 1 : name === options.sheet,
  );
  const [table] = candidates;
  if (tables.length === 0) throw report.unusable("has no header and no rows");
  if (!table || candidates.length > 1) throw report.unusable(`has the sheets ${names}; name one with --sheet`);
  if (tables.length > 1) report.notes.add(`Of the sheets ${names}, only ${quote(table.name)} was read.`);
  return readTable(table.records.slice(table.layout.line - 1), table.layout, context);
}

async function readWhole(pieces: AsyncIterable<Piece>, report: InputReport): Promise<Buffer> {
  const held: Buffer[] = [];
  let length = 0;
  for await (const { bytes } of pieces) {
    held.push(bytes);
    length += bytes.length;
    if (length > MAX_WORKBOOK_BYTES) throw report.unusable(TOO_LARGE);
  }
  return Buffer.concat(held);
}

/** The library reads an error or a formula with no value as an empty cell, for which a field's default would apply. */
async function unpack(zipped: Buffer, report: InputReport) {
  let length = 0;
  try {
    const parts = unzipSync(zipped, {
      filter({ name, originalSize }) {
        if (!/\.(xml|rels)$/.test(name)) return false;
        length += originalSize;
        if (length > MAX_WORKBOOK_BYTES) throw report.unusable(TOO_LARGE);
        return true;
      },
    });
    if (!parts["xl/workbook.xml"]) throw new Error("it is a zip archive of something else");
    for (const [name, part] of Object.entries(parts)) {
      if (!name.startsWith("xl/worksheets/")) continue;
      const xml = strFromU8(part);
      const cell = FORMULA_WITH_NO_VALUE.exec(xml)?.[1];
      if (cell) throw report.unusable(`has a formula with no value in cell ${cell}; open the workbook and save it`);
      parts[name] = strToU8(xml.replace(ERROR_CELL, '$1"str"'));
    }
    const padsNumbers = PADDING_FORMAT.test(strFromU8(parts["xl/styles.xml"] ?? new Uint8Array()));
    return { sheets: await readSheets(Buffer.from(zipSync(parts, { level: 0 }))), padsNumbers };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw report.unusable(`cannot be read as an .xlsx workbook: ${messageOf(error)}; save the sheet as CSV`);
  }
}

function recordOf(cells: unknown[], line: number, padsNumbers: boolean): CsvRecord {
  const numberKind = padsNumbers ? "formatted number" : "number";
  return {
    line,
    cells: cells.map(textOf),
    kinds: cells.map((cell) => (typeof cell === "number" ? numberKind : "text")),
  };
}

function textOf(cell: unknown): string {
  // A sheet's dates have no zone. The library gives them as UTC, a fraction of a second off.
  if (cell instanceof Date) {
    const seconds = new Date(Math.round(cell.getTime() / 1_000) * 1_000).toISOString().slice(0, 19);
    return seconds.replace(/T00:00:00$/, "");
  }
  if (typeof cell !== "number") return String(cell ?? "").trim();
  // A spreadsheet keeps 15 digits. Those after them are noise in a fraction, and are lost from a whole number.
  const kept = Number(cell.toPrecision(15));
  return Math.abs(kept) < 1e15 ? String(kept) : kept.toExponential().toUpperCase();
}

// Finds a CSV file's header and delimiter: the line and the split that name the most fields.
import { MAX_TITLE_LINES } from "../limits.ts";
import { isIdColumn, type TableContext } from "../options.ts";
import { countNewlines } from "../text.ts";
import { pathOf } from "./columns.ts";
import { type CsvRecord, splitLine } from "./records.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const RECORD = /(?:(?<![^,;\t|\n])"(?:[^"]|""){0,500}"|[^\n])*\n?/g;

export interface CsvLayout {
  delimiter: string;
  /** The header's line, and the index in the text at which it starts. */
  line: number;
  offset: number;
  namesFields: boolean;
  /** The lines above the header that are not blank. */
  titles: { line: number; cellCount: number }[];
}

export function findLayout(head: string, context: TableContext): CsvLayout | undefined {
  const lines = openingLines(head);
  const declared = /^"?sep=(.)"?[,;\s]*$/i.exec(lines[0]?.text ?? "")?.[1];
  if (declared) lines.shift();
  const candidates = lines.flatMap(({ text, line, offset }) =>
    (declared ? [declared] : DELIMITERS).map((delimiter) => ({
      delimiter,
      line,
      offset,
      cells: splitLine(text, delimiter),
    })),
  );
  return bestOf(candidates, context);
}

/** For a table whose cells are already apart, as a workbook's are. */
export function layoutOfRecords(records: CsvRecord[], context: TableContext): CsvLayout | undefined {
  const opening = records.filter(({ cells }) => cells.some(Boolean)).slice(0, MAX_TITLE_LINES + 1);
  return bestOf(
    opening.map((record) => ({ ...record, delimiter: "", offset: 0 })),
    context,
  );
}

function bestOf(candidates: (CsvRecord & Pick<CsvLayout, "delimiter" | "offset">)[], context: TableContext) {
  const [best] = candidates
    .map((candidate) => ({ ...candidate, fieldCount: countFields(candidate.cells, candidate.delimiter, context) }))
    .sort((a, b) => b.fieldCount - a.fieldCount || a.line - b.line || b.cells.length - a.cells.length);
  if (!best) return undefined;
  const { delimiter, line, offset } = best;
  const titles = candidates
    .filter((candidate) => candidate.line < line && candidate.delimiter === delimiter)
    .map((title) => ({ line: title.line, cellCount: title.cells.filter(Boolean).length }));
  return { delimiter, line, offset, namesFields: best.fieldCount > 0, titles };
}

/** The first lines that are not blank. A quoted cell may run over several, as a wrapped heading does. */
function openingLines(head: string): { text: string; line: number; offset: number }[] {
  const lines = [];
  let line = 1;
  for (const { 0: text, index: offset } of head.matchAll(RECORD)) {
    if (/[^\s,;|"]/.test(text)) lines.push({ text, line, offset });
    if (lines.length > MAX_TITLE_LINES) break;
    line += countNewlines(text);
  }
  return lines;
}

/** Punctuation does not count in a name, so a cell that holds another delimiter could match by accident. */
function countFields(cells: string[], delimiter: string, { members, options }: TableContext): number {
  const fields = cells.flatMap((cell) => {
    if (cells.length === 1 && DELIMITERS.some((other) => other !== delimiter && cell.includes(other))) return [];
    if (isIdColumn(cell, options)) return ["id"];
    const path = pathOf(cell, members);
    return path && members.fields.has(path[0] ?? "") ? [path.join(".")] : [];
  });
  return new Set(fields).size;
}

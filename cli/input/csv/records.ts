// Splits CSV text into records, each with the line it starts on.
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { MAX_ROW_CHARACTERS, ROW_TOO_LONG } from "../limits.ts";
import type { InputReport } from "../report.ts";
import { countNewlines } from "../text.ts";
import type { CellKind } from "../values/raw.ts";

export interface CsvRecord {
  line: number;
  cells: string[];
  /** Given for a workbook's row. */
  kinds?: CellKind[];
}

const UNPAIRED_QUOTE =
  'a quote opens here and is not closed where the cell ends; quote the whole cell, and write a quote inside it as ""';

// Quotes are relaxed because people type 5" disk without quoting the cell. `trim` keeps text after a closing
// quote an error, without which a quote left open would swallow the rows up to the next one.
const DIALECT: Options = { record_delimiter: "\n", relax_column_count: true, relax_quotes: true, trim: true };

/** The cells of one line, or none if its quotes do not pair up. */
export function splitLine(text: string, delimiter: string): string[] {
  try {
    return parseWhole(text, { ...DIALECT, delimiter })[0]?.map(clean) ?? [];
  } catch {
    return [];
  }
}

export async function* readRecords(
  pieces: AsyncIterable<string>,
  { delimiter, line }: { delimiter: string; line: number },
  report: InputReport,
): AsyncGenerator<CsvRecord> {
  // Records are collected here and not read from the stream, which discards those it holds when it fails.
  const ready: string[][] = [];
  const parser = parse({
    ...DIALECT,
    delimiter,
    on_record(cells) {
      ready.push(cells);
      return null;
    },
  });
  // The callbacks of `write` and `end` are given the same error.
  parser.on("error", () => {});

  function* drain(failure: unknown): Generator<CsvRecord> {
    for (const cells of ready.splice(0)) {
      const text = cells.join(delimiter);
      if (text.length > MAX_ROW_CHARACTERS) throw report.fatal({ line }, ROW_TOO_LONG);
      yield { line, cells: cells.map(clean) };
      line += 1 + countNewlines(text);
    }
    if (!failure) return;
    if (!(failure instanceof CsvError)) throw failure;
    throw report.fatal({ line, label: `column ${Number(failure.index) + 1}` }, UNPAIRED_QUOTE);
  }

  let unfinishedCharacters = 0;
  for await (const piece of pieces) {
    const failure = await new Promise((resolve) => parser.write(piece, resolve));
    unfinishedCharacters = ready.length > 0 ? 0 : unfinishedCharacters + piece.length;
    yield* drain(failure);
    if (unfinishedCharacters > MAX_ROW_CHARACTERS) {
      throw report.fatal({ line }, `${ROW_TOO_LONG}, or a quote in it is never closed`);
    }
  }
  yield* drain(await new Promise((resolve) => parser.end(resolve)));
}

/** ="007" is how exports make a spreadsheet keep leading zeros. */
function clean(cell: string): string {
  const text = cell.trim();
  return text.startsWith('="') ? text.replace(/^="([^"]*)"$/, "$1") : text;
}

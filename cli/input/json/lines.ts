// JSON Lines. Each line stands alone, so checking goes on after a broken line.
import { MAX_ROW_CHARACTERS, ROW_TOO_LONG } from "../limits.ts";
import type { ReadContext } from "../options.ts";
import type { RawRow } from "../values/raw.ts";
import { parseJson } from "./parse.ts";
import { rowOf } from "./row.ts";

export async function* readJsonLines(pieces: AsyncIterable<string>, context: ReadContext): AsyncGenerator<RawRow> {
  let line = 1;
  let unfinished = "";
  for await (const piece of pieces) {
    for (const [index, part] of piece.split("\n").entries()) {
      if (index > 0) {
        const row = rowOn(unfinished, line++, context);
        unfinished = "";
        if (row) yield row;
      }
      unfinished += part;
      if (unfinished.length > MAX_ROW_CHARACTERS) throw context.report.fatal({ line }, ROW_TOO_LONG);
    }
  }
  const last = rowOn(unfinished, line, context);
  if (last) yield last;
}

function rowOn(text: string, line: number, context: ReadContext): RawRow | undefined {
  const trimmed = text.trim();
  if (!trimmed) return undefined;
  const parsed = parseJson(trimmed);
  if ("value" in parsed) return rowOf(parsed.value, line, context);
  context.report.problem({ line }, parsed.cause);
  return undefined;
}

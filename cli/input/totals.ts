// Finds rows that only add up other rows, such as `Total,7250` at the end of a report, so that none is run as a mission.
import { MAX_COLUMNS } from "./limits.ts";
import type { ReadContext } from "./options.ts";
import { readNumber } from "./values/numbers.ts";
import { isRawObject, type Raw, type RawRow, textOf } from "./values/raw.ts";

/** Fewer rows add up to the next one too often by chance. */
const FEWEST_ROWS = 3;
const TOTAL_LABEL = /^(grand |sub-? ?)?(totals?|totale|totaal|sum|summe|gesamt)\b/i;

/** The same rows, without a last one that the user has called a total. */
export async function* withoutTotals(rows: AsyncIterable<RawRow>, context: ReadContext): AsyncGenerator<RawRow> {
  const { options, report } = context;
  const all = new Sums();
  let section = new Sums();
  let held: RawRow | undefined;
  for await (const row of rows) {
    if (held) {
      const cells = cellsOf(held);
      if (cells.isLabelled && (section.matches(cells, 1).length > 0 || all.matches(cells, 1).length > 0)) {
        report.problem({ line: held.line }, "this row is a total of the rows above it; delete it");
        section = new Sums();
      } else {
        all.add(cells);
        section.add(cells);
        yield held;
      }
    }
    held = row;
  }
  if (!held) return;
  const cells = cellsOf(held);
  if (options.lastRow === "data" || !(all.isTotal(cells) || section.isTotal(cells))) {
    yield held;
  } else if (options.lastRow === "total") {
    report.notes.add(`Line ${held.line} is a total, and was skipped.`);
  } else {
    const fix = "give --last-row total to skip it, or --last-row data to run it";
    report.problem({ line: held.line }, `this last row looks like a total of the rows above it; ${fix}`);
  }
}

interface RowCells {
  /** By field. */
  amounts: Map<string, number>;
  filledCount: number;
  isLabelled: boolean;
}

class Sums {
  readonly #fields = new Map<string, { sum: number; rowCount: number }>();
  #fewestFilled = Number.POSITIVE_INFINITY;

  add({ amounts, filledCount }: RowCells): void {
    this.#fewestFilled = Math.min(this.#fewestFilled, filledCount);
    for (const [field, amount] of amounts) {
      const { sum, rowCount } = this.#fields.get(field) ?? { sum: 0, rowCount: 0 };
      if (this.#fields.size < MAX_COLUMNS) this.#fields.set(field, { sum: sum + amount, rowCount: rowCount + 1 });
    }
  }

  /** The fields in which the row holds the sum of at least `fewestRows` rows, to within half a cent. */
  matches({ amounts }: RowCells, fewestRows: number): string[] {
    return [...amounts].flatMap(([field, amount]) => {
      const above = this.#fields.get(field);
      return above && above.rowCount >= fewestRows && Math.abs(above.sum - amount) < 0.0051 ? [field] : [];
    });
  }

  /** A total may also hold a count or an average. One sum is then enough, if the row is labelled or has gaps. */
  isTotal(row: RowCells): boolean {
    const sums = this.matches(row, row.isLabelled ? 1 : FEWEST_ROWS).length;
    return sums > 0 && (sums === row.amounts.size || row.isLabelled || row.filledCount < this.#fewestFilled);
  }
}

function cellsOf({ id, value, unread }: RawRow): RowCells {
  const fields = [...leavesOf(value, "")];
  const amounts = new Map<string, number>();
  for (const [field, text] of fields) {
    const reading = readNumber(text, false);
    if ("value" in reading && reading.value !== 0) amounts.set(field, reading.value);
  }
  const texts = [...fields, ...unread].map(([, text]) => text).concat(textOf(id?.value ?? null) ?? []);
  return { amounts, filledCount: texts.length, isLabelled: texts.some((text) => TOTAL_LABEL.test(text)) };
}

function* leavesOf(raw: Raw, path: string): Generator<[path: string, text: string]> {
  const members = raw instanceof Map ? [...raw] : isRawObject(raw) ? Object.entries(raw) : [];
  for (const [key, member] of members) yield* leavesOf(member, `${path}.${key}`);
  const text = textOf(raw);
  if (text) yield [path, text];
}

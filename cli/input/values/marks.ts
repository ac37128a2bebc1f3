// Settles values such as 1.234 by the rest of their column. Only at the end, so that the order of rows does not matter.
import { MAX_COLUMNS, MAX_PROBLEMS } from "../limits.ts";
import type { InputLocation, InputReport } from "../report.ts";
import type { Findings } from "./findings.ts";
import type { DecimalMark } from "./numbers.ts";
import type { RawRow } from "./raw.ts";

interface ColumnMarks {
  shown: Set<DecimalMark>;
  doubts: Record<DecimalMark, { place: InputLocation; cause: string }[]>;
}

export class DecimalMarks {
  readonly #columns = new Map<string, ColumnMarks>();
  readonly #report: InputReport;

  constructor(report: InputReport) {
    this.#report = report;
  }

  observe(row: RawRow, marks: Findings["marks"]): void {
    for (const { path, mark, doubt } of marks) {
      const column = this.#column(path.filter((step) => typeof step === "string").join("."));
      if (!doubt) {
        column?.shown.add(mark);
        continue;
      }
      const place = { line: row.line, label: row.labelOf(path) };
      if (!column) this.#report.problem(place, doubt);
      else if (column.doubts[mark].length <= MAX_PROBLEMS) column.doubts[mark].push({ place, cause: doubt });
    }
  }

  /** Reports each doubtful value, unless the rest of its column uses its mark, and no other, for decimals. */
  settle(): void {
    for (const { shown, doubts } of this.#columns.values()) {
      for (const mark of [".", ","] as const) {
        if (shown.size === 1 && shown.has(mark)) continue;
        for (const { place, cause } of doubts[mark]) this.#report.problem(place, cause);
      }
    }
  }

  /** Undefined past the limit, which JSON with ever new keys can reach. */
  #column(name: string): ColumnMarks | undefined {
    if (!this.#columns.has(name) && this.#columns.size < MAX_COLUMNS) {
      this.#columns.set(name, { shown: new Set(), doubts: { ".": [], ",": [] } });
    }
    return this.#columns.get(name);
  }
}

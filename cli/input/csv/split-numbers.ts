// An unquoted 1,250 becomes two cells. If the row ends in an empty cell, nothing overflows and the 1 would pass as the
// amount. The only sign is one cell more than the header has, which is harmless when every row has it.
import { type InputReport, quote } from "../report.ts";
import type { CsvRecord } from "./records.ts";

export class SplitNumbers {
  #rowCount = 0;
  #narrowest = Number.POSITIVE_INFINITY;
  #widestSuspect: { line: number; width: number; index: number; text: string } | undefined;

  observe({ line, cells }: CsvRecord, headerWidth: number): void {
    this.#rowCount++;
    this.#narrowest = Math.min(this.#narrowest, cells.length);
    if (cells.length <= (this.#widestSuspect?.width ?? headerWidth)) return;
    const index = cells.findIndex((cell, at) => /^-?\d+$/.test(cell) && /^\d{1,3}(\.\d+)?$/.test(cells[at + 1] ?? ""));
    if (index < 0) return;
    this.#widestSuspect = { line, width: cells.length, index, text: `${cells[index]},${cells[index + 1]}` };
  }

  settle(report: InputReport): void {
    if (!this.#widestSuspect) return;
    const { line, width, index, text } = this.#widestSuspect;
    if (this.#rowCount > 1 && width === this.#narrowest) return;
    report.problem(
      { line, label: `column ${index + 1}` },
      `the row has more cells than the header, so ${quote(text)} may be one number; rewrite it, or drop the last comma`,
    );
  }
}

// How the report's figures are written, and laid out as tables.
import type { Table } from "../../../schemas/pages/document.ts";
import { figure, NO_FIGURE, percent } from "../../pages/figures.ts";
import type { Rate } from "../../reliability/rate.ts";

type Columns<Row> = Record<string, (row: Row) => string | number | null>;

/** `labels` are the columns of words, and `figures` those that follow. */
export function table<Row>(rows: Row[], labels: Columns<Row>, figures: Columns<Row>): Table {
  const columns = Object.entries({ ...labels, ...figures });
  const written = (value: string | number | null) => (typeof value === "string" ? value : figure(value));
  return {
    columns: columns.map(([heading]) => heading),
    rows: rows.map((row) => columns.map(([, cell]) => written(cell(row)))),
    labels: Object.keys(labels).length,
  };
}

export function withInterval({ rate, low, high }: Pick<Rate, "rate" | "low" | "high">): string {
  return rate === null ? NO_FIGURE : `${percent(rate)} (${figure(low * 100, 1)}-${figure(high * 100, 1)})`;
}

export const money = (micros: number | null) => figure(micros === null ? null : micros / 1e6, micros ? 4 : 0);

export function duration(ms: number | null): string {
  if (ms === null) return NO_FIGURE;
  if (ms < 1_000) return `${figure(ms)} ms`;
  return ms < 3_600_000 ? `${figure(ms / 1_000, 1)} s` : `${figure(ms / 3_600_000, 1)} h`;
}

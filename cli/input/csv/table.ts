// The rows of a CSV file.
import { quote, type Report } from "../report.ts";
import type { Members } from "../values/members.ts";
import { isIdName } from "../values/names.ts";
import { Cell, type Path, type Raw, type RawRow } from "../values/raw.ts";
import { type Column, readColumns } from "./columns.ts";
import type { Layout } from "./layout.ts";
import { type CsvRecord, readRecords } from "./records.ts";
import { SplitNumbers } from "./split-numbers.ts";

/** `pieces` starts at the header. */
export async function* readTable(
  pieces: AsyncIterable<string>,
  layout: Layout,
  members: Members,
  report: Report,
): AsyncGenerator<RawRow> {
  let rowOf: ((record: CsvRecord) => RawRow | undefined) | undefined;
  let headerWidth = 0;
  const splits = new SplitNumbers();
  for await (const record of readRecords(pieces, layout, report)) {
    if (rowOf) {
      const row = rowOf(record);
      if (!row) continue;
      if (layout.delimiter === ",") splits.observe(record, headerWidth);
      yield row;
    } else {
      const columns = readColumns(record, members, report);
      skipTitles(layout, columns, report);
      rowOf = rowReader(columns, layout.delimiter, report);
      headerWidth = record.cells.length;
    }
  }
  splits.settle(report);
}

function skipTitles(layout: Layout, columns: Column[], report: Report): void {
  const width = columns.filter(({ name }) => name).length;
  for (const { line, cellCount } of layout.titles) {
    if (cellCount < Math.max(width, 2)) continue;
    report.problem(
      { line },
      `this could be a row, but the header is below it on line ${layout.line}; move or delete it`,
    );
  }
  if (layout.titles.length > 0) report.notes.add(`The header is on line ${layout.line}; what is above it was skipped.`);
}

function rowReader(columns: Column[], delimiter: string, report: Report) {
  const idColumn = columns.find(({ name }) => isIdName(name));
  const labelOf = (path: Path) => locate(path, columns);
  return ({ line, cells }: CsvRecord): RawRow | undefined => {
    const last = cells.findLastIndex(Boolean);
    if (last < 0) return undefined;
    if (last >= columns.length) {
      const fix = `put a cell that contains ${quote(delimiter)} in quotes, or name the column`;
      report.problem({ line, label: `column ${last + 1}` }, `${quote(cells[last] ?? "")} has no header; ${fix}`);
      return undefined;
    }
    if (columns.every(({ index, name }) => cells[index] === name)) {
      report.notes.add("Lines that repeat the header, as in files joined end to end, were skipped.");
      return undefined;
    }
    const value = new Map<string, Raw>();
    for (const { index, name, label, path } of columns) {
      const text = cells[index];
      if (text && path) place(value, path, new Cell(text));
      else if (text && !name) report.ignore(label);
    }
    const id = idColumn && { value: new Cell(cells[idColumn.index] ?? ""), label: idColumn.label };
    return { line, id, value, labelOf };
  };
}

function place(cells: Map<string, Raw>, path: string[], cell: Cell, depth = 0): void {
  const name = path[depth] ?? "";
  if (depth === path.length - 1) {
    cells.set(name, cell);
    return;
  }
  const existing = cells.get(name);
  const inner = existing instanceof Map ? existing : new Map<string, Raw>();
  cells.set(name, inner);
  place(inner, path, cell, depth + 1);
}

function locate(path: Path, columns: Column[]): string | undefined {
  if (path.length === 0) return undefined;
  const field = `field ${quote(path.join("."))}`;
  const column = columns.find((each) => each.path?.every((step, index) => step === path[index]));
  if (!column) return field;
  return column.path?.length === path.length ? column.label : `${column.label}, ${field}`;
}

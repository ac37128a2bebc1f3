// The rows of a CSV file or a sheet.
import type { TableContext } from "../options.ts";
import { type InputReport, quote } from "../report.ts";
import { fieldTaking, meantForCause } from "../values/meant.ts";
import { type FieldPath, type Raw, type RawRow, TableCell } from "../values/raw.ts";
import { type CsvColumn, type CsvHeader, readHeader } from "./columns.ts";
import type { CsvLayout } from "./layout.ts";
import type { CsvRecord } from "./records.ts";
import { SplitNumbers } from "./split-numbers.ts";

/** The first record is the header. */
export async function* readTable(
  records: AsyncIterable<CsvRecord> | CsvRecord[],
  layout: CsvLayout,
  context: TableContext,
): AsyncGenerator<RawRow> {
  const { report } = context;
  let rowOf: ((record: CsvRecord) => RawRow | undefined) | undefined;
  let headerWidth = 0;
  const splits = new SplitNumbers();
  for await (const record of records) {
    if (rowOf) {
      const row = rowOf(record);
      if (!row) continue;
      if (layout.delimiter === ",") splits.observe(record, headerWidth);
      yield row;
    } else {
      const header = readHeader(record, context);
      skipTitles(layout, header.columns, report);
      rowOf = rowReader(header, layout.delimiter, report);
      headerWidth = record.cells.length;
    }
  }
  splits.settle(report);
}

function skipTitles(layout: CsvLayout, columns: CsvColumn[], report: InputReport): void {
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

function rowReader({ columns, unfilled, strangers }: CsvHeader, delimiter: string, report: InputReport) {
  const idColumn = columns.find(({ isId }) => isId);
  const unreported = new Set(unfilled.length > 0 ? strangers : []);
  const labelOf = (path: FieldPath) => locate(path, columns);
  return ({ line, cells, kinds }: CsvRecord): RawRow | undefined => {
    const last = cells.findLastIndex(Boolean);
    if (last < 0) return undefined;
    if (last >= columns.length) {
      const fix = `${delimiter && `put a cell that contains ${quote(delimiter)} in quotes, or `}name the column`;
      report.problem({ line, label: `column ${last + 1}` }, `${quote(cells[last] ?? "")} has no header; ${fix}`);
      return undefined;
    }
    if (columns.every(({ index, name }) => cells[index] === name)) {
      report.notes.add("Lines that repeat the header, as in files joined end to end, were skipped.");
      return undefined;
    }
    for (const column of unreported) {
      const meant = fieldTaking(cells[column.index] ?? "", unfilled);
      if (!meant) continue;
      report.problem({ line, label: column.label }, meantForCause(column.name, meant));
      unreported.delete(column);
    }
    const cellAt = (index: number) => new TableCell(cells[index] ?? "", kinds?.[index]);
    const value = new Map<string, Raw>();
    const unread: RawRow["unread"] = [];
    for (const { index, name, label, path, isId } of columns) {
      const text = cells[index];
      if (!text) continue;
      if (path) place(value, path, cellAt(index));
      else if (!isId) unread.push([name || label, text]);
      if (!name) report.ignore(label);
    }
    const id = idColumn && { value: cellAt(idColumn.index), name: idColumn.name, label: idColumn.label };
    return { line, id, value, unread, labelOf };
  };
}

function place(cells: Map<string, Raw>, path: string[], cell: TableCell, depth = 0): void {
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

function locate(path: FieldPath, columns: CsvColumn[]): string | undefined {
  if (path.length === 0) return undefined;
  const field = `field ${quote(path.join("."))}`;
  const column = columns.find((each) => each.path?.every((step, index) => step === path[index]));
  if (!column) return field;
  return column.path?.length === path.length ? column.label : `${column.label}, ${field}`;
}

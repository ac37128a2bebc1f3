import type { ComponentChildren } from "preact";
import { useFirst } from "./more.tsx";

const ROWS_AT_ONCE = 100;

export interface TableColumn<Row> {
  title: string;
  /** `name` and `fill` are cut to one line, `prose` wraps, `figure` is set right, `optional` goes in a narrow window. */
  kind?: string;
  cell(row: Row): ComponentChildren;
}

interface TableProps<Row> {
  label: string;
  rows: Row[];
  /** What keeps a row, and the focus in it, the same while others come and go. The default is its place. */
  idOf?(row: Row): string;
  columns: (TableColumn<Row> | false)[];
}

export function Table<Row>({ label, rows, idOf, columns }: TableProps<Row>) {
  const kept = columns.filter((column) => column !== false);
  const { shown, more } = useFirst(rows, ROWS_AT_ONCE);
  return (
    <div class="table card">
      <table aria-label={label}>
        <thead>
          <tr>
            {kept.map(({ title, kind }) => (
              <th key={title} scope="col" class={kind}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={idOf?.(row) ?? index}>
              {kept.map(({ title, kind, cell }) => (
                <td key={title} class={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

// A row as the file gives it, before the schema has said what its values mean.

/** Only a workbook knows that a cell holds a number. A formatted one may be shown with zeros that it does not hold. */
export type CellKind = "text" | "number" | "formatted number";

/** A table's cell that is not empty. Its field decides its type. */
export class TableCell {
  readonly text: string;
  readonly kind: CellKind;

  constructor(text: string, kind: CellKind = "text") {
    this.text = text;
    this.kind = kind;
  }
}

/** How databases and programs write a missing value to a table. `Null` is left out, since it is also a surname. */
export function isNullCell(raw: Raw): boolean {
  return raw instanceof TableCell && /^(NULL|null|\\N)$/.test(raw.text);
}

/** A JSON number as it was written, so that no digit is lost before the field's type is known. */
export class Numeral {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A `Map` holds the cells of a CSV row or of its dotted columns, by field name. */
export type Raw = null | boolean | string | TableCell | Numeral | Raw[] | RawObject | Map<string, Raw>;
export type RawObject = { [key: string]: Raw };
export type FieldPath = readonly (string | number)[];

export interface RawRow {
  line: number;
  /** Undefined when the row has no id column or field. */
  id: { value: Raw; name: string; label: string } | undefined;
  value: Raw;
  /** In a table, the cells of the columns that are neither a field nor the id. */
  unread: [name: string, text: string][];
  /** Names the column or field that a path into the value comes from. */
  labelOf(path: FieldPath): string | undefined;
}

export function isRawObject(raw: Raw | undefined): raw is RawObject {
  return typeof raw === "object" && raw !== null && Object.getPrototypeOf(raw) === Object.prototype;
}

export function textOf(raw: Raw): string | undefined {
  if (typeof raw === "string") return raw;
  return raw instanceof TableCell || raw instanceof Numeral ? raw.text : undefined;
}

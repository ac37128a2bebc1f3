// A row as the file gives it, before the schema has said what its values mean.

/** A CSV cell that is not empty. It has no type of its own. */
export class Cell {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A JSON number as it was written, so that no digit is lost before the field's type is known. */
export class Numeral {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A `Map` holds the cells of a CSV row or of its dotted columns, by field name. */
export type Raw = null | boolean | string | Cell | Numeral | Raw[] | RawObject | Map<string, Raw>;
export type RawObject = { [key: string]: Raw };
export type Path = readonly (string | number)[];

export interface RawRow {
  line: number;
  /** Undefined when the row has no id column or field. */
  id: { value: Raw; label: string } | undefined;
  value: Raw;
  /** Names the column or field that a path into the value comes from. */
  labelOf(path: Path): string | undefined;
}

export function isRawObject(raw: Raw | undefined): raw is RawObject {
  return typeof raw === "object" && raw !== null && Object.getPrototypeOf(raw) === Object.prototype;
}

export function textOf(raw: Raw): string | undefined {
  if (typeof raw === "string") return raw;
  return raw instanceof Cell || raw instanceof Numeral ? raw.text : undefined;
}

// Converts a cell or a JSON scalar to a field's type.
import { z } from "zod";
import type { Json } from "../../../schemas/values/json.ts";
import { quote } from "../report.ts";
import { needsZone, readDate } from "./dates.ts";
import { type Findings, refuse, STRAIN } from "./findings.ts";
import { readNumber, readNumeral, whyRounded } from "./numbers.ts";
import { type FieldPath, isNullCell, Numeral, type Raw, TableCell, textOf } from "./raw.ts";
import type { Schema } from "./shape.ts";

// A spreadsheet saves a boolean in the language of its menus.
const TRUE_WORDS = new Set(["true", "t", "yes", "y", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"]);
const FALSE_WORDS = new Set(["false", "f", "no", "n", "0", "falsch", "faux", "falso", "onwaar"]);
const SPREADSHEET_ERROR = /^#(N\/A|(REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC)!|NAME\?)$/;

export function toText(raw: Raw, path: FieldPath, found: Findings): string | null {
  if (typeof raw === "string") return raw;
  if (raw instanceof TableCell) {
    found.strain += STRAIN.cellAsText;
    const cause = whyRounded(raw.text) ?? whyNotText(raw);
    return cause ? refuse(found, path, cause) : raw.text;
  }
  if (!(raw instanceof Numeral)) return refuse(found, path, `expected text, found ${show(raw)}`);
  found.strain += STRAIN.respelled;
  if (!/e/i.test(raw.text)) return raw.text;
  return refuse(found, path, `${show(raw)} may have lost digits; write them all, in quotes`);
}

function whyNotText(cell: TableCell): string | undefined {
  if (isNullCell(cell)) return `is ${cell.text}, and the field is required`;
  if (SPREADSHEET_ERROR.test(cell.text)) return `${quote(cell.text)} is a spreadsheet's error; correct its formula`;
  if (cell.kind !== "formatted number") return undefined;
  return `the sheet may show ${cell.text} with leading zeros; format the column as text, or save the sheet as CSV`;
}

export function toNumber(raw: Raw, isWhole: boolean, path: FieldPath, found: Findings): Json {
  const text = textOf(raw)?.trim();
  if (text === undefined) return refuse(found, path, `expected a number, found ${show(raw)}`);
  const isNumber = raw instanceof Numeral || (raw instanceof TableCell && raw.kind !== "text" && !whyRounded(text));
  const reading = isNumber ? readNumeral(text) : readNumber(text, isWhole);
  if ("cause" in reading) return refuse(found, path, reading.cause);
  const { value, mark, doubt } = reading;
  if (isWhole && !Number.isInteger(value)) return refuse(found, path, `${show(raw)} is not a whole number`);
  if (mark) found.marks.push({ path, mark, doubt });
  if (!(raw instanceof Numeral) && !isSpelledAs(raw, value)) found.strain += STRAIN.respelled;
  return value;
}

export function toBoolean(raw: Raw, path: FieldPath, found: Findings): Json {
  if (typeof raw === "boolean") return raw;
  const value = truthOf(textOf(raw) ?? "");
  if (value === undefined) return refuse(found, path, `expected true or false, found ${show(raw)}`);
  if (!isSpelledAs(raw, value)) found.strain += STRAIN.respelled;
  return value;
}

export function toChoice(raw: Raw, values: readonly unknown[], path: FieldPath, found: Findings): Json {
  if (values.includes(raw)) return raw as Json;
  const text = textOf(raw)?.trim() ?? "";
  const exact = values.find((value) =>
    raw instanceof Numeral ? typeof value === "number" && String(value) === text : isSpelledAs(raw, value),
  );
  if (exact !== undefined) return exact as Json;
  found.strain += STRAIN.respelled;
  const near = values.filter((value) => String(value).toLowerCase() === text.toLowerCase() || value === truthOf(text));
  if (near.length === 1 && near[0] !== undefined) return near[0] as Json;
  return refuse(found, path, `expected ${listChoices(values)}, found ${show(raw)}`);
}

export function toDate(
  raw: Raw,
  kind: "date" | "datetime" | "instant",
  schema: Schema,
  path: FieldPath,
  found: Findings,
) {
  if (raw instanceof Numeral && kind === "instant") return toNumber(raw, true, path, found);
  const text = textOf(raw)?.trim();
  if (text === undefined) return refuse(found, path, `expected a date, found ${show(raw)}`);
  if (kind !== "instant" && z.safeParse(schema, text).success) return text;
  const reading = readDate(text, kind);
  if ("cause" in reading) return refuse(found, path, reading.cause);
  const { value } = reading;
  const lacksZone = kind === "datetime" && !/T.*[Z+-]/.test(value) && !z.safeParse(schema, value).success;
  return lacksZone ? refuse(found, path, needsZone(text)) : value;
}

export function listChoices(values: readonly unknown[]): string {
  return values.map((value) => (typeof value === "string" ? quote(value) : String(value))).join(" or ");
}

export function show(raw: Raw): string {
  const text = textOf(raw);
  if (text !== undefined) return raw instanceof Numeral ? quote(text).slice(1, -1) : quote(text);
  if (raw === null || typeof raw === "boolean") return String(raw);
  return Array.isArray(raw) ? "an array" : "an object";
}

function isSpelledAs(raw: Raw, value: unknown): boolean {
  return raw instanceof TableCell && raw.text === String(value);
}

function truthOf(text: string): boolean | undefined {
  const word = text.trim().toLowerCase();
  if (TRUE_WORDS.has(word)) return true;
  return FALSE_WORDS.has(word) ? false : undefined;
}

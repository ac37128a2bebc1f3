// A column or key that matches no field is ignored, and a field that nothing fills gets its default. Together they would
// pay `Currency code: JPY` in dollars, so the reader stops where the one looks meant for the other.
import { z } from "zod";
import { quote } from "../report.ts";
import { looksMeantFor } from "./names.ts";
import { type Schema, shapeOf } from "./shape.ts";

export type UnfilledField = [name: string, schema: Schema];

/** The unfilled field whose name resembles `name`, or that has `text` as its default or among its choices. */
export function fieldMeant(name: string, text: string | undefined, unfilled: UnfilledField[]): string | undefined {
  const named = unfilled.find(([field]) => looksMeantFor(name, field));
  return named?.[0] ?? (text === undefined ? undefined : fieldTaking(text, unfilled));
}

export function fieldTaking(text: string, unfilled: UnfilledField[]): string | undefined {
  return unfilled.find(([, schema]) => knownValuesOf(schema).has(text.toLowerCase()))?.[0];
}

export function meantForCause(name: string, field: string): string {
  return `is not a field; did you mean ${field}? Rename it, or give --ignore-column ${quote(name)}`;
}

const knownValues = new WeakMap<Schema, Set<string>>();

/** Only words count. Any column might hold a 1 or a "no". */
function knownValuesOf(schema: Schema): Set<string> {
  let values = knownValues.get(schema);
  if (!values) {
    const shape = shapeOf(schema);
    const all = [...(shape.kind === "choice" ? shape.values : []), defaultOf(schema)];
    values = new Set(all.flatMap((value) => (isWord(value) ? value.toLowerCase() : [])));
    knownValues.set(schema, values);
  }
  return values;
}

function defaultOf(schema: Schema): unknown {
  try {
    return z.safeParse(schema, undefined).data;
  } catch {
    // A transform that expects a value threw, so there is no default.
    return undefined;
  }
}

function isWord(value: unknown): value is string {
  return typeof value === "string" && /\p{L}{2}/u.test(value) && !/^(yes|no|none|true|false|other)$/i.test(value);
}

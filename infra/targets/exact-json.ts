// Turns what a target answered into JSON without losing a digit. The effect has happened, so nothing here is refused.
import { EventEmitter } from "node:events";
import { isSafeNumber, parse as parseLosslessly } from "lossless-json";
import { canonical, type Json, MAX_DEPTH, parse } from "../../schemas/values/json.ts";

/** Events wrap a receipt, which takes a few levels. */
const DEEPEST = MAX_DEPTH - 8;
/** Ends the walk through a large web of objects that refer to one another. */
const MOST_OBJECTS = 200_000;

/** A number that a double cannot hold, such as a 64-bit id, is kept as text. Throws if the text is not JSON. */
export function parseExactly(text: string): Json {
  const fits = (digits: string) =>
    isSafeNumber(digits, { approx: true }) && Math.abs(Number(digits)) <= Number.MAX_SAFE_INTEGER;
  const parseNumber = (digits: string) => (fits(digits) ? Number(digits) : digits);
  return parseLosslessly(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
}

/**
 * A bigint, or a number that JSON cannot hold, becomes text. A function, a socket or a circular reference is left out.
 */
export function toJson(value: unknown): Json {
  try {
    return parse(canonical(value));
  } catch {
    return convert(value, [], { objects: 0 }) ?? null;
  }
}

function convert(value: unknown, ancestors: object[], seen: { objects: number }): Json | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : String(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value instanceof EventEmitter) return undefined;
  if (ancestors.includes(value) || ancestors.length >= DEEPEST || ++seen.objects > MOST_OBJECTS) return undefined;

  const member = (part: unknown) => convert(part, [...ancestors, value], seen);
  if ("toJSON" in value && typeof value.toJSON === "function") return member(value.toJSON());
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, (item) => member(item) ?? null);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  const members = entries.map(([name, part]) => [String(name), member(part)]);
  return Object.fromEntries(members.filter(([, part]) => part !== undefined));
}

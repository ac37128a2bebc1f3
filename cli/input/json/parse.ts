// Parses one JSON value, keeping the digits of its numbers and refusing a key that is given twice.
import { parse } from "lossless-json";
import { messageOf } from "../../../schemas/errors.ts";
import { quote } from "../report.ts";
import { countNewlines } from "../text.ts";
import { isRawObject, Numeral, type Raw } from "../values/raw.ts";
import { Extent, TOO_DEEP } from "./extent.ts";

/** `linesDown` is how far below the value's first line the fault is. */
export type Parsed = { value: Raw } | { cause: string; linesDown: number };

export function parseJson(text: string): Parsed {
  const extent = new Extent();
  extent.scan(text, 0);
  if (extent.isTooDeep) return { cause: TOO_DEEP, linesDown: 0 };
  let repeated: { key: string; position: number } | undefined;
  try {
    const value = parse(text, null, {
      parseNumber: (digits) => new Numeral(digits),
      onDuplicateKey(duplicate) {
        repeated ??= duplicate;
      },
    }) as Raw;
    if (repeated) return faultAt(text, repeated.position, givenTwice(repeated.key));
    // The parser says nothing of a key that is repeated with an equal value.
    if (countKeys(value) < extent.keyCount) return { cause: "a key is given twice; keep one", linesDown: 0 };
    return { value };
  } catch (error) {
    const [, cause, digits] = /^(.*?)(?: at position (\d+))?$/s.exec(messageOf(error)) ?? [];
    const position = Number(digits ?? 0);
    const near = quote(text.slice(Math.max(0, position - 20), position + 20));
    return faultAt(text, position, `not valid JSON near ${near}: ${cause}`);
  }
}

export function givenTwice(key: string): string {
  return `the key ${quote(key)} is given twice; keep one`;
}

function faultAt(text: string, position: number, cause: string): Parsed {
  return { cause, linesDown: countNewlines(text.slice(0, position)) };
}

function countKeys(raw: Raw): number {
  if (Array.isArray(raw)) return raw.reduce((count: number, item) => count + countKeys(item), 0);
  if (!isRawObject(raw)) return 0;
  return Object.values(raw).reduce((count: number, member) => count + 1 + countKeys(member), 0);
}

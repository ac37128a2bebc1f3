// Reads a model's reply as a value. A reply that is not plainly one value is thrown away, never repaired.
import type { z } from "zod";
import { messageOf } from "../../schemas/errors.ts";
import { checkDigits } from "../../schemas/json.ts";
import { type Checked, validate } from "../../schemas/validation.ts";

const FENCE = "```";

/** It takes bare JSON, or one fenced block with any prose around it. */
export function readReply<T>(text: string, schema: z.ZodType<T>): Checked<T> {
  const bare = readJson(text);
  const json = bare.ok || !text.includes(FENCE) ? bare : readFenced(text);
  return json.ok ? validate(schema, json.value) : json;
}

function readFenced(text: string): Checked<unknown> {
  const parts = text.split(FENCE);
  if (parts.length % 2 === 0) return { ok: false, problem: "a fenced block is not closed" };
  if (parts.length > 3) return { ok: false, problem: "it has several fenced blocks" };
  return readJson((parts[1] ?? "").replace(/^json\b/i, ""));
}

export function readJson(text: string): Checked<unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { ok: false, problem: "it is not whole, valid JSON" };
  }
  try {
    checkDigits(value);
    return { ok: true, value };
  } catch (error) {
    return { ok: false, problem: messageOf(error) };
  }
}

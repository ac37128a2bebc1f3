// Reads a model's reply as a value. A reply that is not plainly one value is thrown away, never repaired.

import type { z } from "zod";
import type { JsonSchema } from "../../schemas/definitions/catalog.ts";
import { messageOf } from "../../schemas/errors.ts";
import { checkDigits } from "../../schemas/values/json.ts";
import { describedSchema } from "../../schemas/values/json-schema.ts";
import { type Checked, validate } from "../../schemas/values/validation.ts";
import { withoutAbsentNulls } from "./nulls.ts";
import { strictSchema, underValue } from "./provider-schemas.ts";

const FENCE = "```";

export interface ModelAnswer<T> {
  /** What a worker returns. The runtime parses every result, and a transform must not be applied twice. */
  json: unknown;
  parsed: T;
}

/** How a model is asked for a value of one schema, and how its reply is read. */
export class AnswerFormat<T> {
  /** For the prompt. */
  readonly described: JsonSchema;
  /** For the provider to enforce. Undefined where strict modes cannot express the schema. */
  readonly strict: JsonSchema | undefined;
  readonly #schema: z.ZodType<T>;
  readonly #own: JsonSchema;

  constructor(schema: z.ZodType<T>) {
    this.#schema = schema;
    this.#own = describedSchema(schema);
    const rooted = this.#own.type === "object" ? this.#own : underValue(this.#own);
    this.strict = strictSchema(rooted);
    this.described = this.strict ? rooted : this.#own;
  }

  /** It takes bare JSON, or one fenced block with any prose around it. */
  read(text: string): Checked<ModelAnswer<T>> {
    const bare = readJson(text);
    const json = bare.ok || !text.includes(FENCE) ? bare : readFenced(text);
    if (!json.ok) return json;
    if (this.described === this.#own || !isUnderValue(json.value)) return this.#check(json.value);
    // A model that was not held to the schema may give the value itself, and that may have a field named `value`.
    const inner = this.#check(json.value.value);
    const whole = inner.ok ? inner : this.#check(json.value);
    return whole.ok ? whole : inner;
  }

  #check(written: unknown): Checked<ModelAnswer<T>> {
    const json = withoutAbsentNulls(written, this.#own);
    const checked = validate(this.#schema, json);
    return checked.ok ? { ok: true, value: { json, parsed: checked.value } } : checked;
  }
}

function isUnderValue(json: unknown): json is { value: unknown } {
  return typeof json === "object" && json !== null && Object.keys(json).join() === "value";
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

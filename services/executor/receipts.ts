// Makes a target's answer fit for the log. Whatever is wrong with it, the ids stay, since `compensate` needs them.
import type { z } from "zod";
import { isIdField } from "../../infra/targets/answers.ts";
import { toJson } from "../../infra/targets/exact-json.ts";
import type { Action } from "../../schemas/definitions/actions.ts";
import { MAX_PAYLOAD_BYTES } from "../../schemas/events/parts.ts";
import { declaredFields } from "../../schemas/values/fields.ts";
import { isJsonObject, type Json } from "../../schemas/values/json.ts";
import { validate } from "../../schemas/values/validation.ts";

/** Parts of an oversized receipt are left out from the largest down, in these steps. */
const SIZE_STEPS = [MAX_PAYLOAD_BYTES, 50_000, 5_000, 500];

/** The fields that the action's schema declares or its `compensate` mentions. */
export function fieldsAskedFor({ receipt, undo }: Action): string[] {
  return [...declaredFields(receipt), ...(undo?.reads ?? [])];
}

/**
 * For an answer that does not fit its schema. It keeps the fields that the schema declares, whatever their type, and of
 * the rest only the ids and the fields in `needed`. So what the schema was written to leave out still stays out.
 */
export function salvage(schema: z.ZodType, answer: Json, needed: readonly string[]): Json {
  const checked = validate(schema, answer);
  if (checked.ok) return toJson(checked.value);
  const { def } = (schema as unknown as z.core.$ZodTypes)._zod;
  const inner = (part: z.core.$ZodType, value: Json) => salvage(part as z.ZodType, value, needed);
  if ("innerType" in def) return inner(def.innerType, answer);
  if (def.type === "pipe") return inner(def.in, answer);
  if (typeof answer !== "object" || answer === null) return answer;
  if (def.type === "array" && Array.isArray(answer)) return answer.map((item) => inner(def.element, item));
  if (def.type !== "object" || Array.isArray(answer))
    return only(answer, [...needed, ...declaredFields(schema)]) ?? null;

  const declared = Object.entries(def.shape).flatMap(([name, part]) =>
    answer[name] === undefined ? [] : [[name, inner(part, answer[name])]],
  );
  return { ...(only(answer, needed) as object | undefined), ...Object.fromEntries(declared) };
}

/** Leaves out whole parts until the receipt fits in the log. No text is ever cut short. */
export function withinLimit(receipt: Json, needed: readonly string[]): Json {
  if (!isLarge(receipt, MAX_PAYLOAD_BYTES)) return receipt;
  const isNeeded = (field: string) => isIdField(field) || needed.includes(field);
  const steps: ((value: Json) => Json)[] = [
    ...SIZE_STEPS.map((bytes) =>
      dropping((part, field) => !isNeeded(field) && isLarge(part, bytes) && !holds(part, isNeeded)),
    ),
    (value) => only(value, needed) ?? null,
    ...SIZE_STEPS.map((bytes) =>
      dropping((part, field) => !isIdField(field) && typeof part === "string" && isLarge(part, bytes)),
    ),
    dropping((part) => isLarge(part, MAX_PAYLOAD_BYTES)),
    (value) => only(value, []) ?? null,
    ...SIZE_STEPS.map((bytes) => dropping((part) => isLarge(part, bytes))),
  ];
  let kept = receipt;
  for (const step of steps) if (isLarge(kept, MAX_PAYLOAD_BYTES)) kept = step(kept);
  return isLarge(kept, MAX_PAYLOAD_BYTES) ? null : kept;
}

function isLarge(value: Json, bytes: number): boolean {
  return Buffer.byteLength(JSON.stringify(value)) > bytes;
}

/** Whether a field that passes the test is anywhere within the value. */
function holds(value: Json, test: (field: string) => boolean): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([field, part]) => test(field) || holds(part, test));
}

/** Leaves out the fields that pass the test. It works from the inside out, so an object outlasts its large fields. */
function dropping(test: (part: Json, field: string) => boolean): (value: Json) => Json {
  return function drop(value): Json {
    if (Array.isArray(value)) return value.map(drop);
    if (!isJsonObject(value)) return value;
    const members = Object.entries(value).map(([field, part]): [string, Json] => [field, drop(part)]);
    return Object.fromEntries(members.filter(([field, part]) => !test(part, field)));
  };
}

/** The ids, the status and the named fields, each in its place. Undefined if the value has none. */
function only(value: Json, named: readonly string[]): Json | undefined {
  if (Array.isArray(value)) {
    const items = value.map((item) => only(item, named) ?? null);
    return items.some((item) => item !== null) ? items : undefined;
  }
  if (!isJsonObject(value)) return undefined;
  const members = Object.entries(value).flatMap(([field, part]) => {
    const isWanted = isIdField(field) || field === "status" || named.includes(field);
    const isPlain = [part].flat().every((item) => !isJsonObject(item));
    const kept = isWanted && isPlain ? part : only(part, named);
    return kept === undefined ? [] : [[field, kept]];
  });
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

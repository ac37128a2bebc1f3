// Compares one of a target's records with what the log says about the same idempotency key.
import { redact } from "../../infra/secrets/redact.ts";
import type { Finding } from "../../schemas/events/findings.ts";
import { clip, unpack } from "../../schemas/events/parts.ts";
import { canonical, isJsonObject, type Json } from "../../schemas/values/json.ts";
import type { EffectRow } from "./effects.ts";

/** What a target has under one key. */
export interface Held {
  copies: number;
  input?: Json | undefined;
  receipt?: Json | undefined;
}

export type Discrepancy = Pick<Finding, "kind" | "detail">;

const quote = (value: Json | undefined) => (value === undefined ? "nothing" : clip(redact(canonical(value)), 150));

export const MISSING: Discrepancy = {
  kind: "missing",
  detail: "the log says it was applied, and the target has no record of it",
};

/** Pass an effect that has ended, or undefined if the log has no effect with that key. */
export function objectionTo(held: Held, effect: EffectRow | undefined): Discrepancy | undefined {
  const unexpected = (detail: string): Discrepancy => ({ kind: "unexpected", detail });
  if (!effect)
    return unexpected(
      `the log has no effect with this key${held.input === undefined ? "" : `; the target has ${quote(held.input)}`}`,
    );
  if (effect.status === "absent")
    return unexpected("the log says it did not happen, and the target has a record of it");
  if (held.copies > 1) return unexpected(`the log has it once, and the target ${held.copies} times`);
  // The log may lack any part of a receipt: it is trimmed to its schema, and is null if a person gave none.
  const receipt = (effect.receipt && unpack(effect.receipt)) ?? undefined;
  const detail =
    mismatch("input", held.input, unpack(effect.input), false) ?? mismatch("receipt", held.receipt, receipt, true);
  return detail === undefined ? undefined : { kind: "different", detail };
}

/** Describes the first value that differs. With `partial`, a value that the log lacks is not a difference. */
function mismatch(
  path: string,
  given: Json | undefined,
  logged: Json | undefined,
  partial: boolean,
): string | undefined {
  if (given === undefined || given === logged || (logged === undefined && (partial || given === null)))
    return undefined;
  const objects = isJsonObject(given) && isJsonObject(logged);
  const lists = Array.isArray(given) && Array.isArray(logged) && given.length === logged.length;
  if (!objects && !lists) return `${clip(path, 100)} is ${quote(logged)} in the log, and ${quote(given)} at the target`;
  const members = new Map(Object.entries(logged as object));
  for (const [name, member] of Object.entries(given as object)) {
    const found = mismatch(`${path}.${name}`, member, members.get(name), partial);
    if (found !== undefined) return found;
  }
  return undefined;
}

// Says what the value that `execute` or `lookup` returned means for the effect.

import { reasonOf, redact, withoutCredentials, withoutSecrets } from "../../infra/secrets/redact.ts";
import type { Redactor } from "../../infra/shell/redactor.ts";
import type { Hub } from "../../infra/stream/hub.ts";
import { bodyOf, holdsNothing, isResponse, reportsFailure } from "../../infra/targets/answers.ts";
import { toJson } from "../../infra/targets/exact-json.ts";
import { waitAfter } from "../../infra/time/outage.ts";
import type { Of } from "../../schemas/batches.ts";
import {
  type Action,
  type EffectContext,
  isRefused,
  type Performer,
  referenceOf,
} from "../../schemas/definitions/actions.ts";
import { isLater, Overloaded, retryWaitMs } from "../../schemas/definitions/retry.ts";
import type { ExecutorObservation } from "../../schemas/events/effects.ts";
import { clip, MAX_NAME_LENGTH, unpack } from "../../schemas/events/parts.ts";
import { canonical, type Json } from "../../schemas/values/json.ts";
import { validate } from "../../schemas/values/validation.ts";
import { fieldsAskedFor, salvage, withinLimit } from "./receipts.ts";
import type { OpenEffectState } from "./state.ts";

export type CallResult = Pick<Of<ExecutorObservation, "CallEnded">, "result" | "detail"> & { waitMs?: number };

export interface TargetCall {
  kind: "send" | "lookup";
  action: Action;
  performer: Performer<unknown, unknown, EffectContext & { receipt: unknown }>;
  effect: OpenEffectState;
}

export const doubt = (detail: string): CallResult => ({ result: "doubt", detail });

const SAY_ABSENT = "return null to say that the effect is absent";

export async function resultOf(hub: Hub, redactor: Redactor, call: TargetCall, returned: unknown): Promise<CallResult> {
  const { kind, action, performer, effect } = call;
  if (kind === "lookup" && returned === null) return { result: "absent", detail: "" };
  // A lookup that forgot to return must not be taken to mean "absent": the effect would be sent twice.
  if (kind === "lookup" && returned === undefined) return doubt(`it returned undefined; ${SAY_ABSENT}`);
  const reference = referenceOf(returned);
  if (reference !== undefined)
    return { result: "accepted", detail: clip(String(withoutSecrets(reference)), MAX_NAME_LENGTH) };
  if (returned instanceof Error) return doubt(reasonOf(returned));

  const answer = await unwrap(returned);
  const json = toJson(answer);
  const schema = effect.undoes ? undefined : action.receipt;
  const checked = schema && validate(schema, answer);
  if (!performer.checksAnswers) {
    const isEmpty = holdsNothing(json) || Number.isNaN(answer);
    const failed = performer.applied
      ? !performer.applied(answer)
      : (isResponse(returned) && !returned.ok) || reportsFailure(json, unpack(effect.input));
    if (kind === "lookup" && (failed || isEmpty || checked?.ok === false))
      return doubt(`it returned ${quote(json)}, which is no receipt; ${SAY_ABSENT}`);
    if (failed) return doubt(`the target answered ${quote(json)}`);
  }

  const about = { action: action.name, key: effect.key };
  const needed = action.undo?.reads ?? [];
  let receipt = checked?.ok ? toJson(checked.value) : json;
  if (schema && checked?.ok === false) {
    hub.logger.warn({ ...about, cause: redact(checked.problem) }, "the receipt does not fit its schema");
    receipt = salvage(schema, json, needed);
  }
  receipt = await redactor.clean(receipt, () => fieldsAskedFor(action));
  const kept = withinLimit(receipt, needed);
  if (kept !== receipt) hub.logger.warn(about, "the receipt is too large, so its largest parts are left out");
  return { result: "applied", detail: canonical(kept) };
}

/** Of an HTTP client's response, only the status and the body are the target's answer. The rest holds the request. */
async function unwrap(returned: unknown): Promise<unknown> {
  if (isResponse(returned)) return { status: returned.status, body: (await bodyOf(returned)) ?? null };
  const isObject = typeof returned === "object" && returned !== null;
  const isAxios =
    isObject && "config" in returned && "headers" in returned && "status" in returned && "data" in returned;
  return isAxios ? { status: returned.status, data: returned.data } : returned;
}

function quote(answer: Json): string {
  return redact(canonical(withoutCredentials(answer)));
}

/** What a call's error means for the effect. An outage paces recovery, for as long as the action's `retry` allows. */
export function failureOf(
  error: unknown,
  kind: TargetCall["kind"],
  { calls: { retry } }: Action,
  effect: OpenEffectState,
  now: number,
): CallResult {
  const detail = reasonOf(error);
  if (isRefused(error)) return { result: "refused", detail };
  if (isLater(error) && kind === "send" && effect.sends === 1)
    return { result: "later", detail, waitMs: error.afterMs };
  const afterMs = error instanceof Overloaded ? error.afterMs : waitAfter(error);
  if (afterMs === undefined || now >= effect.startedAt + retry.forMs) return doubt(detail);
  const waitMs = retryWaitMs(retry, effect.putOff.send + effect.putOff.lookup, effect.key, afterMs);
  // A cut connection is mostly a passing fault, and the first try to mend it need not wait.
  const isFirstCut = afterMs === 0 && effect.sends + effect.lookups === 1;
  return isFirstCut ? doubt(detail) : { result: "overloaded", detail, waitMs };
}

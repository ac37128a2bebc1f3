// Runs the user's `execute` and `lookup`, and says how each call ended.
import { within } from "../../infra/clock.ts";
import { reasonOf } from "../../infra/redact.ts";
import type { Hub } from "../../infra/stream/hub.ts";
import { type Action, isRefused, referenceOf } from "../../schemas/actions.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Parts } from "../../schemas/definitions.ts";
import { messageOf } from "../../schemas/errors.ts";
import type { ExecutorObservation } from "../../schemas/events/effects.ts";
import { clip, MAX_NAME_LENGTH, MAX_PAYLOAD_BYTES, unpack } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { canonical } from "../../schemas/json.ts";
import { misfit, validate } from "../../schemas/validation.ts";
import type { Effect } from "./state.ts";

const DEFAULT_TIMEOUT_MS = 30_000;

export type CallResult = Pick<Of<ExecutorObservation, "CallEnded">, "result" | "detail">;

/** Whether this release can perform the approval exactly as it was judged. */
export function inspect(
  { actions }: Parts,
  approval: Of<VerdictEvent, "ProposalApproved">,
  restoredAt: number | null,
): ExecutorObservation {
  const action = actions.get(approval.action);
  const performer = approval.undoes ? action?.undo : action?.effect;
  if (!performer || action?.version !== approval.version) {
    const reason = `${approval.action} was approved at version ${approval.version}, and the executor has ${action?.version ?? "none"}`;
    return { type: "ActionUnfit", code: "action_changed", reason };
  }
  const problem = misfit(action.input, approval.input);
  if (problem) return { type: "ActionUnfit", code: "invalid_input", reason: problem };
  const recovery = {
    timeoutMs: performer.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    landsWithinMs: performer.landsWithinMs ?? null,
    idempotentForMs: performer.idempotent?.forMs ?? null,
  };
  return { type: "ActionFound", recovery, restoredAt };
}

/** Begins the call before it returns. `onLate` gets an answer that comes after the time-out. */
export async function call(
  hub: Hub,
  { actions }: Parts,
  effect: Effect,
  kind: "send" | "lookup",
  onLate: (result: CallResult) => void,
): Promise<CallResult> {
  const action = actions.get(effect.action);
  const performer = effect.undoes ? action?.undo : action?.effect;
  const input = unpack(effect.input);
  // Recovery outlives a harmless change of schema, but not a new declared version.
  const same =
    action?.version === effect.version ||
    (action && declared(action.version) === declared(effect.version) && !misfit(action.input, effect.input));
  if (!action || !performer || !same || (kind === "lookup" && !performer.lookup)) {
    return { result: "doubt", detail: `this release has another version of ${effect.action}` };
  }
  const { key, mission, scope } = effect;
  try {
    return await within(hub.clock, effect.recovery.timeoutMs, async (limit) => {
      const context = {
        key,
        mission,
        scope,
        receipt: effect.undoes && unpack(effect.undoes),
        get signal() {
          return limit.signal;
        },
      };
      const answer = await (kind === "send" ? performer.execute(input, context) : performer.lookup?.(input, context));
      const result = kind === "lookup" && answer == null ? absence(answer) : resultOf(hub, action, effect, answer);
      if (limit.aborted) onLate(result);
      return result;
    });
  } catch (error) {
    return { result: isRefused(error) ? "refused" : "doubt", detail: reasonOf(error) };
  }
}

const declared = (version: string) => version.split("+")[0];

/** A lookup that forgot to return must not be taken to mean "absent": the effect would be sent twice. */
function absence(answer: null | undefined): CallResult {
  if (answer === null) return { result: "absent", detail: "" };
  return { result: "doubt", detail: "it returned undefined; return null to say that the effect is absent" };
}

/** The effect happened even if its receipt cannot be kept. */
function resultOf({ logger }: Hub, action: Action, effect: Effect, answer: unknown): CallResult {
  const reference = referenceOf(answer);
  if (reference !== undefined) return { result: "accepted", detail: clip(reference, MAX_NAME_LENGTH) };
  try {
    const checked =
      action.receipt && !effect.undoes ? validate(action.receipt, answer) : ({ ok: true, value: answer } as const);
    if (!checked.ok) throw new Error(checked.problem);
    const detail = canonical(checked.value);
    if (Buffer.byteLength(detail) > MAX_PAYLOAD_BYTES) throw new Error(`it is over ${MAX_PAYLOAD_BYTES} bytes`);
    return { result: "applied", detail };
  } catch (error) {
    logger.error({ action: action.name, key: effect.key, cause: messageOf(error) }, "the receipt is recorded as null");
    return { result: "applied", detail: "null" };
  }
}

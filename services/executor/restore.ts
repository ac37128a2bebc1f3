// A log that was restored from a backup does not show what was sent after the backup was made. So every effect is in
// doubt from the start, as if it had been sent just before the restore, and goes through the usual recovery.
import type { Of } from "../../schemas/batches.ts";
import type { EffectEvent } from "../../schemas/events/effects.ts";
import { doubt, sendWindowMs } from "./recovery.ts";
import type { ExecutorDecision, ExecutorState } from "./state.ts";

const REASON = "the log was restored from a backup, and it may have been sent since that was made";

export function isNewRestore(state: ExecutorState, restoredAt: number | null): restoredAt is number {
  return restoredAt !== null && restoredAt !== state.times.get("restoredAt");
}

export function* startInDoubt(
  state: ExecutorState,
  intent: Omit<Of<EffectEvent, "EffectStarted">, "deadline">,
  at: number,
): ExecutorDecision {
  const { landsWithinMs, idempotentForMs } = intent.recovery;
  // The target may have had the key since `lostFrom`. Where it can be asked, "absent" leads to a fresh verdict instead.
  const remembersForMs =
    idempotentForMs === null || landsWithinMs !== null
      ? null
      : Math.max(0, state.times.must("lostFrom") + idempotentForMs - at);
  const recovery = { ...intent.recovery, idempotentForMs: remembersForMs };
  yield { ...intent, recovery, deadline: state.times.must("restoredAt") + sendWindowMs(recovery) };
  yield* doubt(state.effects.must(intent.key), at, REASON);
}

export function noteRestore(state: ExecutorState, restoredAt: number): void {
  // An intent is durable before its call, so whatever was lost came after the last one here. An earlier loss still counts.
  state.times.set("lostFrom", state.times.get("lostFrom") ?? state.times.get("lastIntent") ?? 0);
  state.times.set("restoredAt", restoredAt);
  for (const { key } of state.effects.values()) {
    const effect = state.effects.edit(key);
    effect.deadline = Math.max(effect.deadline, restoredAt + sendWindowMs(effect.recovery));
  }
}

export function noteAbsence(state: ExecutorState, key: string): void {
  const restoredAt = state.times.get("restoredAt");
  if (restoredAt !== undefined) state.cleared.set(key, restoredAt);
}

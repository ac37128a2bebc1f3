// What to do about an effect in doubt: look it up, send it again under its key, or leave it to a person.
import type { EffectEvent, Recovery } from "../../schemas/events/effects.ts";
import { type Decision, type Effect, nameOf } from "./state.ts";

/** Sends, and failed lookups, before a person is asked. */
const MAX_TRIES = 8;
const LONGEST_BACKOFF_MS = 3_600_000;

/** How long after its intent a call may still begin. A short time makes "absent" count sooner. */
export function sendWindowMs({ timeoutMs }: Recovery): number {
  return Math.min(Math.max(timeoutMs, 1_000), 5_000);
}

function backoffMs(tries: number): number {
  return Math.min(100 * 2 ** Math.max(0, tries - 1), LONGEST_BACKOFF_MS);
}

/** The whole of a resend must fall within the time for which the target remembers the key. */
export function canResend({ recovery, startedAt, sends, withheld }: Effect, at: number): boolean {
  if (recovery.idempotentForMs === null || withheld || sends >= MAX_TRIES) return false;
  return at + sendWindowMs(recovery) + recovery.timeoutMs <= startedAt + recovery.idempotentForMs;
}

/** After a send that proved nothing, or a restart. */
export function* doubt(effect: Effect, at: number, reason: string): Decision {
  const resendAt = at + backoffMs(effect.sends);
  if (effect.recovery.landsWithinMs !== null) yield doubted(effect, reason, "lookup", at);
  else if (canResend(effect, resendAt)) yield doubted(effect, reason, "resend", resendAt);
  else yield { type: "EffectUnknown", ...nameOf(effect), reason, lookupAt: null };
}

/** "Absent" settles nothing while a request could still land. `begunAt` is when the lookup began. */
export function* absent(effect: Effect, at: number, begunAt: number): Decision {
  const conclusiveAt = effect.deadline + (effect.recovery.landsWithinMs ?? 0);
  const resendAt = at + backoffMs(effect.sends);
  const reason = "it is absent so far, but could still land";
  if (begunAt >= conclusiveAt) yield { type: "EffectSkipped", ...nameOf(effect), why: "absent" };
  else if (canResend(effect, resendAt)) yield doubted(effect, reason, "resend", resendAt);
  else yield doubted(effect, reason, "lookup", Math.min(conclusiveAt, at + 10 * backoffMs(effect.lookups)));
}

/** Lookups are harmless, so they go on, ever more rarely, even once a person has been asked. */
export function* lookupFailed(effect: Effect, at: number, cause: string): Decision {
  const name = nameOf(effect);
  const reason = `the lookup failed: ${cause}`;
  const nextAt = at + backoffMs(effect.lookups);
  if (effect.unknown || effect.lookups >= MAX_TRIES) yield { type: "EffectUnknown", ...name, reason, lookupAt: nextAt };
  else yield doubted(effect, reason, canResend(effect, nextAt) ? "resend" : "lookup", nextAt);
}

export function* stillAccepted(effect: Effect, at: number, reference: string): Decision {
  const lookupAt = effect.recovery.landsWithinMs === null ? null : at + backoffMs(effect.lookups + 1);
  yield { type: "EffectAccepted", ...nameOf(effect), reference, lookupAt };
}

function doubted(effect: Effect, reason: string, next: "lookup" | "resend", nextAt: number): EffectEvent {
  return { type: "EffectDoubted", ...nameOf(effect), reason, next, nextAt };
}

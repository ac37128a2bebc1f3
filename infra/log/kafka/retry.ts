// Which failures are worth another try, and how long to pause before it.

import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { InputError, LogError, messageOf } from "../../../schemas/errors.ts";
import { backoffMs } from "../../time/backoff.ts";
import { errorType } from "./protocol.ts";

const BACKOFF = { firstMs: 20, longestMs: 500 };
const FIRST_WARNING_MS = 3_000;
const NEXT_WARNING_MS = 30_000;

const PERMANENT = /AUTHORIZATION_FAILED|SASL_MECHANISM|SECURITY_DISABLED|POLICY_VIOLATION|INVALID_|INCONSISTENT_GROUP/;

export interface RetriedOperation {
  /** Completes "Cannot …" in an error or a warning. */
  goal: string;
  patienceMs: number;
  logger: Logger;
  /** Aborts when the log closes. */
  closed: AbortSignal;
}

/** Repeats `attempt` until it succeeds. Whatever ends the attempts is thrown as a LogError or an InputError. */
export async function retry<Result>(task: RetriedOperation, attempt: () => Promise<Result>): Promise<Result> {
  const startedAt = performance.now();
  let warnAtMs = FIRST_WARNING_MS;
  for (let failures = 1; !task.closed.aborted; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (task.closed.aborted) break;
      if (error instanceof LogError || error instanceof InputError) throw error;
      const elapsedMs = performance.now() - startedAt;
      const message = `Cannot ${task.goal}: ${messageOf(error)}`;
      if (isPermanent(error) || elapsedMs >= task.patienceMs) throw new LogError(message, { cause: error });
      if (elapsedMs >= warnAtMs) {
        task.logger.warn(`${message} (still trying)`);
        warnAtMs = elapsedMs + NEXT_WARNING_MS;
      }
    }
    await pause(backoffMs(failures, BACKOFF) * (0.5 + Math.random()), task.closed);
  }
  throw new LogError(`Cannot ${task.goal}: the log is closed.`);
}

/** Ends early, and without an error, when `signal` aborts. */
export function pause(durationMs: number, signal: AbortSignal): Promise<void> {
  return sleep(durationMs, undefined, { signal }).catch(() => undefined);
}

/** kafkajs's own `retriable` flag is no guide: it is false for every error code newer than kafkajs. */
function isPermanent(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  // kafkajs gives this name to a connection that breaks during the handshake, too.
  if (error.name === "KafkaJSSASLAuthenticationError") return !/connect/i.test(error.message);
  return error.name === "KafkaJSNotImplemented" || PERMANENT.test(errorType(error) ?? "");
}

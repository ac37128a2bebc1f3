// Time, scheduling and randomness. Everything takes them from here, so that a simulation can supply its own.
import { randomBytes } from "node:crypto";
import { LazyAbort } from "../async/abort.ts";
import { asError, withStrayHandler } from "../async/strays.ts";

export type Cancel = () => void;

export interface Clock {
  now(): number;
  after(delayMs: number, run: () => void): Cancel;
  /** On a fake clock: waits for real timers or I/O in user code, and lets no fake time pass meanwhile. */
  afterRealTime?(delayMs: number, run: () => void): Cancel;
  /** Runs once the work at hand, and the I/O that is ready, has been done. */
  soon(run: () => void): void;
  random(bytes: number): Buffer;
}

/** `setTimeout` takes a longer delay for 1 ms. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  after(delayMs, run) {
    let timer: NodeJS.Timeout;
    const arm = (leftMs: number) => {
      timer = setTimeout(
        leftMs > LONGEST_DELAY_MS ? () => arm(leftMs - LONGEST_DELAY_MS) : run,
        Math.min(leftMs, LONGEST_DELAY_MS),
      );
    };
    arm(Math.max(0, delayMs));
    return () => clearTimeout(timer);
  },
  soon: (run) => void setImmediate(run),
  random: randomBytes,
};

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}

export function yieldToIo(clock: Clock): Promise<void> {
  return new Promise((resolve) => clock.soon(resolve));
}

/**
 * Runs user code that may hang. At the limit its signal aborts and this rejects, whether or not the code notices.
 * A stray error does not end the call, since an action's request may be under way and its answer still come.
 */
export function withTimeout<T>(
  clock: Clock,
  limitMs: number,
  run: (limit: LazyAbort) => T | PromiseLike<T>,
): Promise<T> {
  const limit = new LazyAbort();
  return new Promise<T>((resolve, reject) => {
    const cancel = clock.after(limitMs, () => {
      const timeout = new Error(`no answer within ${limitMs} ms`);
      reject(timeout);
      withStrayHandler(undefined, () => limit.abort(timeout));
    });
    const running = withStrayHandler(undefined, async () => run(limit));
    running.finally(cancel).then(resolve, (thrown) => reject(asError(thrown)));
  });
}

// A journal's time never goes back by itself. So after one run on a clock that was far ahead, it would stand still at that
// time, and opening hours and windows would be judged by it. The journal stops instead, until an operator resets it.
import { isoTime } from "../../schemas/api/time.ts";
import { DAY_MS, MINUTE_MS } from "../../schemas/values/duration.ts";

const MAX_AHEAD_MS = 5 * MINUTE_MS;

export const isFarAhead = (journalAt: number, now: number) => journalAt - now > MAX_AHEAD_MS;

/** A reset covers the services that start within a day of it. */
export const isReset = (resetAt: number | undefined, now: number) =>
  resetAt !== undefined && Math.abs(now - resetAt) <= DAY_MS;

export function clockProblem(journalAt: number, now: number): string {
  return (
    `the log's clock has reached ${isoTime(journalAt)}, but this machine's says ${isoTime(now)}. ` +
    "Nothing is decided meanwhile. If this machine's clock is wrong, correct it. If it is right, run: pawl clock reset"
  );
}

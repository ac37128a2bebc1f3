// Durations as people write them: 500ms, 30s, 1h30m, 2d. A day is always 24 hours.

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS: Record<string, number> = { d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: 1000, ms: 1 };
const PART = /(\d+(?:\.\d+)?)(ms|[dhms])/g;
const LONGEST_MS = 36_500 * DAY_MS;

/** Milliseconds, or undefined if the text is no duration or is over a century. */
export function parseDuration(text: string): number | undefined {
  if (text === "" || text.replace(PART, "") !== "") return undefined;
  let totalMs = 0;
  for (const [, count, unit = ""] of text.matchAll(PART)) totalMs += Number(count) * (UNIT_MS[unit] ?? 0);
  return totalMs <= LONGEST_MS ? Math.round(totalMs) : undefined;
}

/** In the largest unit that divides it, except that one day reads 24h. */
export function formatDuration(ms: number): string {
  if (ms === DAY_MS) return "24h";
  const [unit, unitMs] = Object.entries(UNIT_MS).find(([, size]) => ms % size === 0) ?? ["ms", 1];
  return `${ms / unitMs}${unit}`;
}

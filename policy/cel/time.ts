// Replacements for the time functions of cel-js, whose answers depend on the host's zone.
import { Duration } from "@marcbachmann/cel-js/evaluator";
import { DAY_MS, MINUTE_MS, parseDuration } from "../../schemas/values/duration.ts";
import { parseDate, type Zone } from "../zone.ts";

export const TIMESTAMP = "google.protobuf.Timestamp";
export const DURATION = "google.protobuf.Duration";

/** CEL's accessors, reading a wall time. Months, `getDayOfMonth` and `getDayOfYear` count from 0. */
export const ACCESSORS: Record<string, (wall: Date) => number> = {
  getFullYear: (wall) => wall.getUTCFullYear(),
  getMonth: (wall) => wall.getUTCMonth(),
  getDate: (wall) => wall.getUTCDate(),
  getDayOfMonth: (wall) => wall.getUTCDate() - 1,
  getDayOfWeek: (wall) => wall.getUTCDay(),
  getDayOfYear: (wall) => Math.floor((wall.getTime() - Date.UTC(wall.getUTCFullYear(), 0, 1)) / DAY_MS),
  getHours: (wall) => wall.getUTCHours(),
  getMinutes: (wall) => wall.getUTCMinutes(),
  getSeconds: (wall) => wall.getUTCSeconds(),
  getMilliseconds: (wall) => wall.getUTCMilliseconds(),
};

const TIME = /^(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,9}))?)?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?)?$/;

/** ISO 8601. Text with no offset of its own needs a zone. */
export function toTimestamp(text: string, zone?: Zone): Date {
  const day = parseDate(text.slice(0, 10));
  const time = TIME.exec(text.slice(10));
  if (day === undefined || !time) throw new Error(`${quoted(text)} is not a time such as 2026-03-08T09:30:00Z`);
  const [, hours = "0", minutes = "0", seconds = "0", fraction = "", offset] = time;
  const secondsMs = Number(seconds) * 1000 + Number(fraction.padEnd(3, "0").slice(0, 3));
  const wall = day + (Number(hours) * 60 + Number(minutes)) * MINUTE_MS + secondsMs;
  if (offset) return new Date(wall - offsetMs(offset));
  if (!zone) throw new Error(`${quoted(text)} has no offset; give its zone, as in timestamp(text, 'UTC')`);
  return new Date(zone.instant(wall));
}

function offsetMs(offset: string): number {
  if (offset === "Z") return 0;
  const minutes = Number(offset.slice(1, 3)) * 60 + Number(offset.slice(4));
  return (offset.startsWith("-") ? -minutes : minutes) * MINUTE_MS;
}

export function toDuration(text: string): Duration {
  const negative = text.startsWith("-");
  const ms = parseDuration(negative ? text.slice(1) : text);
  if (ms === undefined) throw new Error(`${quoted(text)} is not a duration such as 30s, 1h30m or 2d`);
  const signedMs = negative ? -ms : ms;
  return new Duration(Math.trunc(signedMs / 1000), (signedMs % 1000) * 1_000_000);
}

function quoted(text: string): string {
  return JSON.stringify(text.slice(0, 60));
}

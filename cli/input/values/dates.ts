// Dates and times, rewritten as ISO 8601 where they can mean only one thing.
import { DateTime } from "luxon";
import { quote } from "../report.ts";

export type DateReading = { value: string } | { cause: string };

const TIME = /[T ](\d{1,2}):(\d\d)(?::(\d\d)(\.\d+)?)? ?([AP]M)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
const WORDED_FORMATS = ["d MMM yyyy", "d MMMM yyyy", "MMM d yyyy", "MMMM d yyyy"];

/** `instant` is a JavaScript date, which would take the host's zone for a time that names none. */
export function readDate(text: string, kind: "date" | "datetime" | "instant"): DateReading {
  const time = TIME.exec(text);
  const day = readDay(time ? text.slice(0, time.index).replace(/,$/, "") : text);
  if ("cause" in day) return { cause: `${quote(text)} ${day.cause}` };
  if (!time) return day;
  const [, hours = "", minutes, seconds, fraction = "", half, zone] = time;
  const clock = `${hourOf(hours, half)}:${minutes}:${seconds ?? "00"}${fraction}`;
  if (kind === "date") {
    // Spreadsheets and databases add midnight to a plain date.
    if (/^[0:.]+$/.test(clock) && offsetOf(zone ?? "Z") === "Z") return day;
    return { cause: `${quote(text)} has a time of day, and the field takes a date; write ${day.value}` };
  }
  if (kind === "instant" && !zone) return { cause: needsZone(text) };
  return { value: `${day.value}T${clock}${zone ? offsetOf(zone) : ""}` };
}

export function needsZone(text: string): string {
  return `${quote(text)} needs a time and a zone; write it like 2024-03-01T09:30:00Z`;
}

function readDay(text: string): DateReading {
  const yearFirst = /^(\d{4})([-/.])(\d{1,2})\2(\d{1,2})$/.exec(text);
  if (yearFirst) return dayOf(Number(yearFirst[1]), Number(yearFirst[3]), Number(yearFirst[4]));
  const yearLast = /^(\d{1,2})([-/.])(\d{1,2})\2(\d{4})$/.exec(text);
  if (yearLast) return eitherOrder(Number(yearLast[4]), Number(yearLast[1]), Number(yearLast[3]));
  const words = text.replace(/[-,. ]+/g, " ");
  for (const format of WORDED_FORMATS) {
    const date = DateTime.fromFormat(words, format, { locale: "en-US", zone: "utc" });
    if (date.isValid) return { value: date.toISODate() };
  }
  return { cause: "is not a date; write it like 2024-03-01" };
}

function eitherOrder(year: number, first: number, second: number): DateReading {
  const [monthFirst, dayFirst] = [dayOf(year, first, second), dayOf(year, second, first)];
  if ("cause" in monthFirst) return dayFirst;
  if ("cause" in dayFirst || first === second) return monthFirst;
  return { cause: `could be either of two days; write ${monthFirst.value} or ${dayFirst.value}` };
}

function dayOf(year: number, month: number, day: number): DateReading {
  const date = DateTime.utc(year, month, day);
  return date.isValid ? { value: date.toISODate() } : { cause: "is not a day in the calendar" };
}

function hourOf(hours: string, half: string | undefined): string {
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : hours;
  return String(hour).padStart(2, "0");
}

function offsetOf(zone: string): string {
  if (/^(Z|UTC|[+-][0:]+)$/i.test(zone)) return "Z";
  return `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}`;
}

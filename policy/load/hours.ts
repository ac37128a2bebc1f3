// The `hours` key.
import { z } from "zod";
import type { Hours } from "../policy.ts";
import { parseDate } from "../zone.ts";
import type { PolicyLocation, Problem } from "./location.ts";
import { names, zone } from "./values.ts";
import type { UseZone } from "./zones.ts";

const DAY_MINUTES = 1440;
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"] as const;

export const hoursKeys = z.strictObject({
  zone,
  from: z.string().describe("When it opens, such as 09:30."),
  to: z.string().describe("When it closes, such as 16:00 or 24:00. A time before from is on the next day."),
  days: z.array(z.enum(WEEKDAYS)).min(1).describe("The days on which it opens. Default: all.").optional(),
  holidays: names("Dates on which it does not open, such as 2026-12-25."),
  earlyCloses: z.record(z.string(), z.string()).describe("An earlier close, by the date of opening.").optional(),
  outside: z.enum(["refuse", "hold"]).describe("Refuse (the default), or hold until it opens.").optional(),
});

export function readHours(hours: z.infer<typeof hoursKeys>, place: PolicyLocation, useZone: UseZone): Hours {
  const wrongZone = useZone(hours.zone);
  if (wrongZone) place.in("zone").report(wrongZone);

  // A time that cannot be read is NaN, which no comparison below reports again.
  const fromMinute = minuteOf(hours.from, place.in("from"));
  const afterOpening = (minute: number) => (minute < fromMinute ? minute + DAY_MINUTES : minute);
  const toMinute = afterOpening(minuteOf(hours.to, place.in("to")));
  if (fromMinute === DAY_MINUTES) place.in("from").report("a day opens at 00:00, not at 24:00");
  else if (toMinute === fromMinute) place.in("to").report("from and to are the same; a whole day is 00:00 to 24:00");

  const holidays = hours.holidays ?? [];
  for (const [index, date] of holidays.entries()) checkDate(date, place.in("holidays", index), "value");

  const earlyCloses: Hours["earlyCloses"] = {};
  for (const [date, time] of Object.entries(hours.earlyCloses ?? {})) {
    const at = place.in("earlyCloses", date);
    checkDate(date, at, "key");
    const minute = afterOpening(minuteOf(time, at));
    if (minute === fromMinute || minute > toMinute) at.report(`${time} is not between ${hours.from} and ${hours.to}`);
    earlyCloses[date] = minute;
  }

  return {
    zone: hours.zone,
    fromMinute,
    toMinute,
    days: [...new Set(hours.days ?? WEEKDAYS)].map((day) => WEEKDAYS.indexOf(day)).sort(),
    holidays: [...new Set(holidays)].sort(),
    earlyCloses,
    outside: hours.outside ?? "refuse",
  };
}

function minuteOf(time: string, place: PolicyLocation): number {
  const [, hours, minutes] = /^(\d?\d):([0-5]\d)$/.exec(time) ?? [];
  const minute = Number(hours) * 60 + Number(minutes);
  if (minute <= DAY_MINUTES) return minute;
  place.report(`"${time}" is not a time of day such as 09:30`);
  return Number.NaN;
}

function checkDate(date: string, place: PolicyLocation, at: Problem["at"]): void {
  if (parseDate(date) === undefined) place.report(`"${date}" is not a date such as 2026-12-25`, at);
}

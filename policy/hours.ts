// Opening hours. A window belongs to the day on which it opens.
import { DAY_MS, MINUTE_MS } from "../schemas/values/duration.ts";
import { entry, type Hours, type Policy } from "./policy.ts";
import { dateOf, Zone } from "./zone.ts";

interface Opening {
  opensAt: number;
  closesAt: number;
}

export type HoursAnswer = { open: true; until: number } | { open: false; opensAt: number; reason: string };

export class Calendar {
  /** A proposal that comes while it is closed waits, and is not refused. */
  readonly holds: boolean;
  readonly #hours: Hours;
  readonly #zone: Zone;
  readonly #holidays: Set<string>;

  constructor(hours: Hours, zones: Policy["zones"]) {
    this.holds = hours.outside === "hold";
    this.#hours = hours;
    this.#zone = new Zone(hours.zone, zones);
    this.#holidays = new Set(hours.holidays);
  }

  /** If it is open, how long it stays so, looking no further than `horizon`. Otherwise when it opens next. */
  at(now: number, horizon: number): HoursAnswer {
    let day = this.#zone.midnight(now) - DAY_MS;
    let opening = this.#openingOn(day);
    // This ends because some weekday is open and the holidays are finite.
    while (!opening || opening.closesAt <= now) {
      day += DAY_MS;
      opening = this.#openingOn(day);
    }
    if (opening.opensAt > now) return { open: false, opensAt: opening.opensAt, reason: this.#closedReason(opening) };

    let { closesAt } = opening;
    while (closesAt < horizon) {
      day += DAY_MS;
      const next = this.#openingOn(day);
      if (!next || next.opensAt > closesAt) break;
      closesAt = next.closesAt;
    }
    return { open: true, until: Math.min(closesAt, horizon) };
  }

  #openingOn(day: number): Opening | undefined {
    const { days, fromMinute, toMinute, earlyCloses } = this.#hours;
    const date = dateOf(day);
    if (!days.includes(new Date(day).getUTCDay()) || this.#holidays.has(date)) return undefined;
    const opensAt = this.#zone.instant(day + fromMinute * MINUTE_MS);
    const closesAt = this.#zone.instant(day + (entry(earlyCloses, date) ?? toMinute) * MINUTE_MS);
    // A clock change can swallow a short window whole.
    return opensAt < closesAt ? { opensAt, closesAt } : undefined;
  }

  #closedReason({ opensAt }: Opening): string {
    const wall = new Date(this.#zone.wall(opensAt)).toISOString();
    return `it is closed now, and opens next on ${wall.slice(0, 10)} at ${wall.slice(11, 16)} (${this.#zone.name})`;
  }
}

// Wall-clock time from a recorded offset table. A "wall" time is what a zone's clocks show, written as the UTC
// instant with the same digits, so that the UTC methods of Date can read it on any host.
import { DAY_MS, MINUTE_MS } from "../schemas/values/duration.ts";
import { entry, type ZoneTable } from "./policy.ts";

const UTC: ZoneTable = { startsAt: [-Infinity], offsetMinutes: [0], endsAt: Infinity };

export class Zone {
  readonly name: string;
  readonly #table: ZoneTable;

  constructor(name: string, tables: Record<string, ZoneTable>) {
    const table = name === "UTC" ? UTC : entry(tables, name);
    if (!table) throw new Error(`the policy names no time zone ${name}`);
    this.name = name;
    this.#table = table;
  }

  wall(at: number): number {
    return at + this.#offsetMs(this.#period(at));
  }

  /** The first instant at which clocks show this time or later: a skipped time is the moment of the jump. */
  instant(wall: number): number {
    const { startsAt, endsAt } = this.#table;
    for (let period = this.#period(wall - DAY_MS); period < startsAt.length; period++) {
      const at = Math.max(wall - this.#offsetMs(period), startsAt[period] ?? endsAt);
      if (at < (startsAt[period + 1] ?? endsAt)) return at;
    }
    throw this.#outOfRange();
  }

  /** The wall time of the midnight that began this instant's day. */
  midnight(at: number): number {
    return Math.floor(this.wall(at) / DAY_MS) * DAY_MS;
  }

  #offsetMs(period: number): number {
    return (this.#table.offsetMinutes[period] ?? 0) * MINUTE_MS;
  }

  #period(at: number): number {
    const { startsAt, endsAt } = this.#table;
    if (!(at >= (startsAt[0] ?? endsAt) && at < endsAt)) throw this.#outOfRange();
    return startsAt.findLastIndex((start) => start <= at);
  }

  #outOfRange(): Error {
    return new Error(`the offsets of ${this.name} are known only from 2000 to 2070`);
  }
}

/** 2026-03-08 */
export function dateOf(wall: number): string {
  return new Date(wall).toISOString().slice(0, 10);
}

/** The wall time at which a date such as 2026-03-08 begins, or undefined if there is no such date. */
export function parseDate(text: string): number | undefined {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return undefined;
  const wall = Date.parse(`${text}T00:00:00Z`);
  return !Number.isNaN(wall) && dateOf(wall) === text ? wall : undefined;
}

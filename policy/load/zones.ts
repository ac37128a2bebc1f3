// Offset tables for the zones that a policy names. This is the only use of the host's time zone database.
import { DAY_MS, MINUTE_MS } from "../../schemas/values/duration.ts";
import type { ZoneTable } from "../policy.ts";
import { suggest } from "./suggest.ts";

// A few days to spare, since a question about one day looks at its neighbours.
const FIRST = Date.UTC(1999, 11, 28);
const LAST = Date.UTC(2071, 0, 5);
// In these years no zone changes its offset and changes back within six days.
const STEP_MS = 6 * DAY_MS;

const tables = new Map<string, ZoneTable>();

/** Returns what is wrong with a zone's name, if anything. */
export type UseZone = (name: string) => string | undefined;

/** Adds each zone that is used to `zones`. */
export function zoneCollector(zones: Record<string, ZoneTable>): UseZone {
  return (name) => {
    if (name === "UTC") return undefined;
    const table = tables.get(name) ?? tableOf(name);
    if (!table) return `unknown time zone ${name}${suggest(name, Intl.supportedValuesOf("timeZone"))}`;
    tables.set(name, table);
    zones[name] = table;
    return undefined;
  };
}

function tableOf(name: string): ZoneTable | undefined {
  const offsetAt = offsetReader(name);
  if (!offsetAt) return undefined;
  let offset = offsetAt(FIRST);
  const table: ZoneTable = { startsAt: [FIRST], offsetMinutes: [offset], endsAt: LAST };
  for (let at = FIRST; at < LAST; ) {
    let next = Math.min(at + STEP_MS, LAST);
    if (offsetAt(next) !== offset) {
      while (next - at > MINUTE_MS) {
        const middle = at + Math.floor((next - at) / MINUTE_MS / 2) * MINUTE_MS;
        if (offsetAt(middle) === offset) at = middle;
        else next = middle;
      }
      offset = offsetAt(next);
      table.startsAt.push(next);
      table.offsetMinutes.push(offset);
    }
    at = next;
  }
  return table;
}

function offsetReader(timeZone: string): ((at: number) => number) | undefined {
  // Only newer versions of Node take "+05:00" for a zone, and a policy must load on all.
  if (!/^[A-Za-z]/.test(timeZone)) return undefined;
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset", year: "numeric" });
  } catch {
    return undefined;
  }
  return (at) => {
    const [, sign, hours = "0", minutes = "0"] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(at)) ?? [];
    const offset = Number(hours) * 60 + Number(minutes);
    return sign === "-" ? -offset : offset;
  };
}

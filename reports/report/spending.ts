// What was spent, and the debt that was run up.

import { DAY_MS, HOUR_MS } from "../../schemas/values/duration.ts";
import { ratio } from "../reliability/rate.ts";
import { MAX_ROWS, type ScratchDatabase } from "./scratch.ts";

export interface Spending {
  model: string;
  tokens: number;
  costMicros: number;
}

/** What workers and verifiers spent together, by the model that was called. */
export function spending(scratch: ScratchDatabase): Spending[] {
  return scratch.all<Spending>(`
    select coalesce(model, '(none)') model, total(tokens) tokens, total(micros) costMicros from costs
    where tokens + micros > 0 group by 1 order by 2 desc, 1 limit ${MAX_ROWS}`);
}

export interface Debt {
  added: number;
  cleared: number;
  open: number;
  addedPerMission: number | null;
  /** The debt added minus the debt cleared, in the last hour and the last day of the log. */
  rate: { lastHour: number; lastDay: number };
  causes: { cause: string; added: number; open: number }[];
}

export function debt(scratch: ScratchDatabase): Debt {
  const { added, cleared, missions, end } = scratch.one<Record<"added" | "cleared" | "missions" | "end", number>>(`
    select count(*) added, count(cleared) cleared, (select count(*) from missions) missions,
      max(coalesce(max(cleared), 0), (select coalesce(max(ended), 0) from missions)) "end" from debts`);
  const netSince = (since: number) =>
    scratch.one<{ net: number }>("select total(at > ?) - total(cleared > ?) net from debts", [since, since]).net;
  return {
    added,
    cleared,
    open: added - cleared,
    addedPerMission: ratio(added, missions),
    rate: { lastHour: netSince(end - HOUR_MS), lastDay: netSince(end - DAY_MS) },
    causes: scratch.all(`
      select cause, count(*) added, total(cleared is null) open from debts group by 1 order by 3 desc, 1 limit ${MAX_ROWS}`),
  };
}

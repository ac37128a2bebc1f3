// What is gained by using more workers. Each task has a fresh worker, so a mission's workers are its working tasks.
import { MAX_ROWS, type ScratchDatabase } from "./scratch.ts";

export interface Scale {
  plan: string;
  /** Missions are grouped by the power of two at or above their worker count. */
  workersUpTo: number;
  missions: number;
  coordinationTokens: number | null;
  coordinationTime: number | null;
  verifiedPerMillionTokens: number | null;
}

export function scaling(scratch: ScratchDatabase): Scale[] {
  scratch.define("power_of_two_from", (count) => 2 ** Math.ceil(Math.log2(count)));
  return scratch.all<Scale>(`
    with effort as (
      select tasks.mission, count(distinct iif(role = 'work', task, null)) workers, total(tokens) tokens, total(busyMs) busyMs,
        total(tokens * (role in ('plan', 'coordinate'))) ownTokens, total(busyMs * (role in ('plan', 'coordinate'))) ownMs
      from tries join tasks on tasks.id = task group by 1)
    select plan, power_of_two_from(workers) workersUpTo, count(*) missions,
      total(ownTokens) / total(tokens) coordinationTokens, total(ownMs) / total(busyMs) coordinationTime,
      1e6 * total(verified) / total(spent) verifiedPerMillionTokens
    from effort join missions on id = effort.mission
      left join (select mission, count(*) verified from results group by 1) using (mission)
      left join (select mission, total(tokens) spent from costs group by 1) using (mission)
    where status != 'open' and workers > 0 group by 1, 2 order by 1, 2 limit ${MAX_ROWS}`);
}

// Whether each verifier, helper step and retry is worth its cost. Each model has its own row, so a change shows.
import { MAX_ROWS, type ScratchDatabase } from "./scratch.ts";

export interface Worth {
  name: string;
  /** The model that did the work. For a verifier, that is the model of the worker that it judged. */
  model: string | null;
  uses: number;
  /** How many errors it alone caught, which would have been missed without it. */
  alone: number;
  /** Counts only the refusals that the log shows to be wrong. */
  wronglyRefused: number;
  tokens: number;
  costMicros: number;
  timeMs: number;
  /** `unproven` means that it has been used too little to judge. */
  verdict: "earns" | "idle" | "harms" | "unproven";
}

/** If this many uses caught nothing, the true rate is under 10% with 95% confidence. */
const LEAST_USES = 30;

function judged<Row extends Omit<Worth, "verdict">>(row: Row, otherGains = 0): Row & Worth {
  const { uses, alone, wronglyRefused } = row;
  if (wronglyRefused > alone + otherGains) return { ...row, verdict: "harms" };
  if (alone + otherGains > 0) return { ...row, verdict: "earns" };
  return { ...row, verdict: uses >= LEAST_USES ? "idle" : "unproven" };
}

export interface VerifierWorth extends Worth {
  ownModel: string | null;
  shadow: boolean;
  rejected: number;
}

/** A refusal is known to be wrong if the same value got through, and a person or the completion check then approved. */
export function verifierWorth(scratch: ScratchDatabase): VerifierWorth[] {
  const rows = scratch.all<Omit<VerifierWorth, "verdict">>(`
    with cast_ as (
      select *, opinion = 'reject' rejects, total(opinion = 'reject' and not shadow) over (partition by proposal) against,
        opinion = 'reject' and exists (
          select 1 from proposals later join missions on missions.id = later.mission
          where later.task = ballots.task and later.value = ballots.value and later.status = 'fulfilled' and (consented or judged)
        ) mistaken
      from ballots)
    select verifier name, cast_.model ownModel, tries.model, shadow, count(*) uses, total(rejects) rejected,
      total(rejects and not mistaken and iif(shadow, against = 0, against = 1 and status = 'refused')) alone,
      total(mistaken) wronglyRefused, total(cast_.tokens) tokens, total(cast_.micros) costMicros, total(tookMs) timeMs
    from cast_ join tries on tries.id = try group by 1, 2, 3, 4 order by 1, min(asked), min(try) limit ${MAX_ROWS}`);
  return rows.map((row) => judged({ ...row, shadow: Boolean(row.shadow) }));
}

export interface RuleWorth {
  name: string;
  /** The action, or the worker whose result it judges. */
  of: string;
  refused: number;
  alone: number;
}

export function ruleWorth(scratch: ScratchDatabase): RuleWorth[] {
  return scratch.all(`
    select broken.name, proposals.name "of", count(*) refused, total(together = 1) alone
    from (select *, count(*) over (partition by proposal) together from rules) broken join proposals on id = proposal
    group by 1, 2 order by 3 desc, 1, 2 limit ${MAX_ROWS}`);
}

export interface HelperWorth extends Worth {
  /** Tasks that acted, or whose output was neither what they were given nor the step's one constant answer. */
  changed: number;
}

/** A helper is a step that takes another's output, plans, coordinates or checks. Its catches are the work it rejects. */
export function helperWorth(scratch: ScratchDatabase): HelperWorth[] {
  const rows = scratch.all<Omit<HelperWorth, "verdict">>(`
    with helped as (
      select plan || '/' || step name, model, task, role, echoed, tasks.status, output,
        max(fault is 'handoff') turnedBack, tasks.mission, total(tokens) tokens, total(micros) micros, total(busyMs) busyMs,
        exists (select 1 from proposals where task = tasks.id and kind = 'action' and status = 'fulfilled') acted
      from tries join tasks on tasks.id = task
      where accepted is not null and (role != 'work' or task in (select receiver from handoffs)) group by 1, 2, 3)
    select name, model, count(*) uses, total(tokens) tokens, total(micros) costMicros, total(busyMs) timeMs,
      total(iif(role = 'check', (select judged = 0 from missions where id = mission), turnedBack and status != 'done')) alone,
      total(turnedBack and status = 'done' and (select judged from missions where id = mission)) wronglyRefused,
      iif(role = 'check', 0, total(acted) + (count(distinct output) > 1) * total(status = 'done' and not echoed and not acted)) changed
    from helped group by 1, 2 order by 1, min(task) limit ${MAX_ROWS}`);
  return rows.map((row) => judged(row, row.changed));
}

export interface RetryWorth extends Worth {
  /** 2 is the first retry. */
  attempt: number;
}

/** For a retry, `alone` counts the tasks that it rescued. */
export function retryWorth(scratch: ScratchDatabase): RetryWorth[] {
  const rows = scratch.all<Omit<RetryWorth, "verdict">>(`
    select worker name, model, number attempt, count(*) uses, total(accepted) alone, 0 wronglyRefused,
      total(tokens) tokens, total(micros) costMicros, total(busyMs) timeMs
    from tries where number > 1 and accepted is not null group by 1, 2, 3 order by 1, 2, 3 limit ${MAX_ROWS}`);
  return rows.map((row) => judged(row));
}

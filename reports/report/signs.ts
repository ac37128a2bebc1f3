// The six warning signs of a bad swarm. Each sign has a few metrics, and is raised when any metric is past its limit.
import { type Rate, rate, ratio } from "../reliability/rate.ts";
import { CLAIMS, REPEATED } from "./derive.ts";
import type { Scale } from "./scaling.ts";
import type { ScratchDatabase } from "./scratch.ts";

export interface Measure {
  name: string;
  value: number | null;
  /** The 95% interval of a counted share. The metric is past its limit only if the whole interval is. */
  interval?: [low: number, high: number];
  unit: "share" | "number" | "ms";
  /** Null for a metric that is only shown, and never raises its sign. */
  limit: number | null;
  raised: boolean;
}

export interface Sign {
  name: "repetition" | "shared-errors" | "overhead" | "overclaiming" | "divergence" | "coordination";
  raised: boolean;
  measures: Measure[];
}

/** With fewer tasks than this, a ratio that has no interval does not raise a sign. */
const LEAST_TASKS = 10;

export function signs(scratch: ScratchDatabase, sharedAncestors: Rate, scaling: Scale[]): Sign[] {
  const rateOf = (sql: string) => {
    const { hits, total } = scratch.one<{ hits: number; total: number }>(
      `select total(hit) hits, count(*) total from (${sql})`,
    );
    return rate(hits, total);
  };
  const attempts = (hit: string) => rateOf(`select ${hit} hit from tries join tasks on tasks.id = task`);
  const missions = (version: string) =>
    rateOf(`select count(distinct ${version}) > 1 hit from grants group by mission`);
  const enough = scratch.one<{ tasks: number }>("select count(*) tasks from tasks").tasks >= LEAST_TASKS;
  return [
    sign("repetition", [
      share("attempts that repeat anything", attempts(REPEATED), 0.2),
      share("attempts that repeat a task", attempts("tasks.repeated and number = 1")),
      share("attempts that repeat a tool call", attempts("sameCall")),
      share("attempts that repeat a source", attempts("sameSource")),
      share("attempts that repeat a failed approach", attempts("sameApproach")),
    ]),
    sign("shared-errors", [
      share("failures that share an unsupported ancestor", sharedAncestors, 0.25),
      share("wrong answers that agree with another", rateOf(AGREEING_REFUSALS), 0.5),
      share("outvoted samples that agree with another", rateOf(AGREEING_DISSENT)),
    ]),
    sign("overhead", overhead(scratch, enough)),
    sign("overclaiming", [share("claims of success that are rejected", rateOf(REFUSED_CLAIMS), 0.2)]),
    sign("divergence", [
      share("missions worked under several objectives", missions("objective"), 0.1),
      share("missions worked under several rubrics", missions("rubric"), 0.1),
      share("panels whose verifiers disagree", rateOf(SPLIT_PANELS), 0.2),
      share("tasks reopened after they were done", rateOf("select reopened hit from tasks"), 0.1),
    ]),
    sign("coordination", coordination(scratch, scaling, enough)),
  ];
}

const REFUSED_CLAIMS = `select status = 'refused' hit from proposals where ${CLAIMS}`;

/** Answers agree if two tasks of one mission gave them. A task that repeats its own answer counts as repetition. */
const AGREEING_REFUSALS = `
  select count(*) over (partition by mission, value) > 1 hit
  from (select distinct mission, task, value from proposals where ${CLAIMS} and status = 'refused' and code != 'invalid_output')`;

const AGREEING_DISSENT = `
  select votes > 1 hit from samples join (
    select try, answer, count(*) votes, row_number() over (partition by try order by count(*) desc) place
    from samples group by 1, 2) using (try, answer)
  where place > 1`;

const SPLIT_PANELS = `
  select count(distinct opinion) > 1 hit from ballots where opinion != 'unavailable' group by proposal having count(*) > 1`;

function overhead(scratch: ScratchDatabase, enough: boolean): Measure[] {
  type Totals = Record<"verified" | "messages" | "tokens" | "waitingMs", number>;
  const { verified, messages, tokens, waitingMs } = scratch.one<Totals>(`
    select (select count(*) from results) verified, (select total(tokens) from costs) tokens,
      (select count(*) from grants) + (select count(*) from proposals where kind in ('result', 'claim'))
        + (select count(*) from ballots) + (select total(messages) from missions) messages,
      (select total(tookMs) from tasks) - (select total(busyMs) from tries)
        + (select total(tookMs) from proposals where kind = 'result' and not consented) waitingMs`);
  return [
    amount("messages for each verified result", ratio(messages, verified), "number", 12, enough),
    amount("tokens for each verified result", ratio(tokens, verified), "number"),
    amount("waiting for each verified result", ratio(waitingMs, verified), "ms"),
  ];
}

function coordination(scratch: ScratchDatabase, scaling: Scale[], enough: boolean): Measure[] {
  const shareOf = (column: string) =>
    scratch.one<{ share: number | null }>(`
      select total(${column} * (role in ('plan', 'coordinate'))) / total(${column}) share
      from tries join tasks on tasks.id = task`).share;
  const losses = [...new Set(scaling.map(({ plan }) => plan))].flatMap((plan) => {
    const yields = scaling.flatMap((row) =>
      row.plan === plan && row.missions > 1 ? (row.verifiedPerMillionTokens ?? []) : [],
    );
    return yields.length > 1 && yields[0] ? [Math.max(0, 1 - (yields.at(-1) ?? 0) / yields[0])] : [];
  });
  const worstLoss = losses.length > 0 ? Math.max(...losses) : null;
  return [
    amount("tokens spent splitting, routing and summarising", shareOf("tokens"), "share", 0.5, enough),
    amount("time spent splitting, routing and summarising", shareOf("busyMs"), "share"),
    amount("yield lost from the fewest workers to the most", worstLoss, "share", 0.5, enough),
  ];
}

function sign(name: Sign["name"], measures: Measure[]): Sign {
  return { name, raised: measures.some(({ raised }) => raised), measures };
}

function share(name: string, { rate: value, low, high }: Rate, limit: number | null = null): Measure {
  return { name, value, interval: [low, high], unit: "share", limit, raised: limit !== null && low > limit };
}

function amount(
  name: string,
  value: number | null,
  unit: Measure["unit"],
  limit: number | null = null,
  enough = false,
): Measure {
  return { name, value, unit, limit, raised: enough && limit !== null && value !== null && value > limit };
}

// Estimates the simulator's parameters from a log. A parameter with too little data is left out, and keeps its default.
import type { ReliabilityModel } from "../reliability/model.ts";
import type { ScratchDatabase } from "./scratch.ts";

const LEAST = 20;

const FIRST_TRIES = "tries join tasks on tasks.id = task where number = 1 and accepted is not null and role != 'check'";

export function calibrate(scratch: ScratchDatabase): Partial<ReliabilityModel> {
  const estimates = { ...errors(scratch), ...costs(scratch), ...debts(scratch) };
  return Object.fromEntries(Object.entries(estimates).filter(([, value]) => Number.isFinite(value)));
}

type Estimates = { [Name in keyof ReliabilityModel]?: number | null };

/** The mean of `value` over the rows, or NaN if they are too few. */
function meanOf(scratch: ScratchDatabase, value: string, rows: string): number {
  const { mean, count } = scratch.one<{ mean: number; count: number }>(
    `select avg(${value}) mean, count(*) count from ${rows}`,
  );
  return count < LEAST ? Number.NaN : mean;
}

/** The least-squares line of y on x. */
function lineOf(scratch: ScratchDatabase, points: string): { intercept: number; slope: number } {
  const mean = (term: string) => meanOf(scratch, term, `(${points})`);
  const [x, y, xx, xy] = [mean("x"), mean("y"), mean("x * x"), mean("x * y")];
  const slope = xx - x * x > 1e-9 ? (xy - x * y) / (xx - x * x) : Number.NaN;
  return { intercept: y - slope * x, slope };
}

function errors(scratch: ScratchDatabase): Estimates {
  const stepRates = `select 1 - accepted failed, avg(1 - accepted) over (partition by plan, step) usual from ${FIRST_TRIES}`;
  // The first-try failure rate, over only the steps that were retried, so that steps that never fail do not dilute it.
  const first = meanOf(scratch, "usual", `(${stepRates}) where failed`);
  const again = meanOf(scratch, "1 - accepted", "tries where number = 2 and accepted is not null");
  return {
    handoffErrors: meanOf(scratch, "fault = 'handoff'", `${FIRST_TRIES} and accepted = 0`),
    // Solves for the share at which the model's chance of a second failure, after a first, is the observed chance.
    sharedErrors: again <= first ? 0 : Math.min(1, (again - first) / (1 - 2 * first + again * first)),
  };
}

function costs(scratch: ScratchDatabase): Estimates {
  const placed = `select tokens y, row_number() over (partition by tasks.mission order by task) - 1 x from ${FIRST_TRIES}`;
  const opening = meanOf(scratch, "y", `(${placed}) where x = 0`);
  // A first task has no handoff, so a single worker doing the whole mission is assumed to spend that much on each task.
  const whole =
    opening * meanOf(scratch, "tasks", `(select count(*) tasks from ${FIRST_TRIES} group by tasks.mission)`);
  const { intercept, slope } = lineOf(scratch, `select * from (${placed}) where x > 0`);
  const judged =
    "(select total(ballots.tokens) judging, tries.tokens from ballots join tries on tries.id = try group by try)";
  return {
    briefingCost: Math.max(0, (intercept - opening) / whole),
    historyCost: Math.max(0, slope / whole),
    checkCost: meanOf(scratch, "judging", judged) / meanOf(scratch, "tokens", judged),
  };
}

function debts(scratch: ScratchDatabase): Estimates {
  const { patches, stops } = scratch.one<{ patches: number; stops: number }>(
    "select total(debt) patches, total(status = 'failed' and judged is null) stops from missions",
  );
  if (patches < LEAST) return {};
  const { intercept, slope } = lineOf(scratch, `select debt x, 1 - accepted y from ${FIRST_TRIES}`);
  const { survived, beyond } = scratch.one<{ survived: number; beyond: number }>(`
    with best as (select coalesce(max(debt), 0) survived from missions where status = 'done')
    select survived, (select count(*) from missions where status = 'failed' and debt >= survived) beyond from best`);
  return {
    patchable: patches / (patches + stops),
    // The log counts one unit of debt for each patch, at whichever step it is made.
    patchDebt: 1,
    debtGrowth: 0,
    degradation: intercept > 0 ? Math.max(0, slope / intercept) : null,
    // No mission has succeeded with more debt than `survived`, and many have failed with at least that much.
    cascadeDebt: beyond >= LEAST && survived > 0 ? survived - 0.5 : null,
  };
}

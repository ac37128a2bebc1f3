// Measures the rates, loop counts and branch shares that the plan check and the simulator take from a log.
import type { Measured, MeasuredStep } from "../reliability/measured.ts";
import { rate } from "../reliability/rate.ts";
import { calibrate } from "./calibrate.ts";
import type { ScratchDatabase } from "./scratch.ts";

export function measure(scratch: ScratchDatabase): Measured {
  const completions = scratch.all<{ plan: string; passed: number; judged: number }>(
    "select plan, total(judged) passed, count(*) judged from missions where judged is not null group by plan",
  );
  return {
    steps: steps(scratch),
    // A failure cuts a loop short, so loop counts come only from missions that are done. Branch shares come from all
    // missions that ended, because a branch that always fails would otherwise never be seen.
    shapes: scratch.all(`
      with counts as (
        select plan, step, place, total(count * (status = 'done' or branches)) count
        from openings join missions on id = mission where status in ('done', 'failed') group by 1, 2, 3),
      begun as (select plan, step, count times from counts where place < 0)
      select plan, step, max(place, 0) place, total(count * (place >= 0)) / times openings
      from counts join begun using (plan, step) where times > 0 group by 1, 2, 3`),
    completions: completions.map(({ plan, passed, judged }) => ({ plan, passed: rate(passed, judged) })),
    used: scratch.all(`
      select worker, name from proposals join tries on tries.id = try
      where kind in ('read', 'action') and proposals.code is not 'not_permitted'
      union select parent.worker, child.worker from tasks child join tasks parent on parent.id = child.parent`),
    model: calibrate(scratch),
  };
}

function steps(scratch: ScratchDatabase): MeasuredStep[] {
  type Row = Omit<MeasuredStep, "first" | "retry"> & Record<"firsts" | "firstsAccepted" | "tries" | "accepted", number>;
  const rows = scratch.all<Row>(`
    select plan, step, worker, model, total(isFirst) firsts, total(isFirst and accepted) firstsAccepted, count(*) tries,
      total(accepted) accepted, total(caught) caught, avg(tokens) tokens
    from (select plan, step, tries.worker, declaredModel model, accepted, tokens,
            number = min(number) over (partition by task, tries.worker) isFirst,
            iif(accepted, blamed, tries.sample is not null) caught
          from tries join tasks on tasks.id = task where accepted is not null)
    group by 1, 2, 3, 4`);
  return rows.map(({ firsts, firstsAccepted, tries, accepted, ...step }) => ({
    ...step,
    first: rate(firstsAccepted, firsts),
    retry: rate(accepted - firstsAccepted, tries - firsts),
  }));
}

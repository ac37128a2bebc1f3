// `loop` and `every`. Only the last round is kept, so their state does not grow.

import { keyOf } from "../../../infra/shell/table.ts";
import type { StepOf } from "../../../schemas/definitions/plan.ts";
import type { MissionEvent, Round } from "../../../schemas/events/missions.ts";
import type { OpenTask, OrchestratorState, StepRun } from "../state.ts";
import { planOf } from "../state.ts";
import {
  blockOpened,
  done,
  type Move,
  NOTHING,
  nameAt,
  parentPath,
  type StepInstance,
  stepBegan,
  stepEnded,
  stepFailed,
} from "./step-instance.ts";
import { derive, outward, read, resolve, timeOf } from "./values.ts";

type Loop = StepInstance<StepOf<"loop">>;
type Every = StepInstance<StepOf<"every">>;

export function beginLoop(instance: Loop): MissionEvent {
  return blockOpened(instance, instance.step.block, 0, resolve(instance.state, instance.block, instance.step.state));
}

export function continueLoop(instance: Loop, { results: [last], next }: StepRun): Move | undefined {
  if (!last) return undefined;
  const { max, onMax, block } = instance.step;
  return () => {
    if (last.status !== "done") return [stepEnded(instance, last.status === "broke" ? done(last) : last)];
    if (next < max) return [blockOpened(instance, block, next, last)];
    return [
      onMax === "break" ? stepEnded(instance, last) : stepFailed(instance, `it did not break within ${max} rounds`),
    ];
  };
}

export function beginEvery(instance: Every): MissionEvent {
  const { state, block, step } = instance;
  const times = [step.from, step.until].map((template) => timeOf(state, resolve(state, block, template)));
  return stepBegan(instance, derive(instance.state, times, []));
}

const timesOf = ({ began }: StepRun) => read(began) as [from: number, until: number];

export function continueEvery(instance: Every, run: StepRun): Move | undefined {
  if (run.open > 0 || run.waiting) return undefined;
  const { periodMs, onFailure } = instance.step;
  const [last] = run.results;
  const [from, until] = timesOf(run);
  const tickAt = from + run.next * periodMs;
  return () => {
    if (last?.status === "broke") return [stepEnded(instance, done(last))];
    if (last?.status === "failed" && onFailure === "fail") return [stepEnded(instance, last)];
    if (tickAt >= until) return [stepEnded(instance, done(NOTHING))];
    return [{ type: "StepWaiting", ...nameAt(instance), on: "timer", message: null, until: tickAt }];
  };
}

/** Ticks never overlap. With `late: "skip"`, one that is a whole period late, or past the end, is left out. */
export function tick(instance: Every, run: StepRun, at: number): MissionEvent {
  const { periodMs, late, block } = instance.step;
  const [from, until] = timesOf(run);
  if (late === "skip" && at >= until) return stepEnded(instance, done(NOTHING));
  const index = late === "skip" ? Math.max(run.next, Math.floor((at - from) / periodMs)) : run.next;
  return blockOpened(
    instance,
    block,
    index,
    derive(instance.state, new Date(from + index * periodMs).toISOString(), []),
  );
}

/** Where the task stands among the loops around it whose steps a model draws. A delegated task stands with its parent. */
export function roundOf(state: OrchestratorState, { mission, path, delegation }: OpenTask): Round | null {
  if (delegation) return roundOf(state, state.tasks.must(keyOf(mission, delegation.parent)));
  const { steps } = planOf(state, mission);
  const block = state.blocks.get(keyOf(mission, parentPath(path)));
  const rounds = (block ? outward(state, block) : []).filter(({ parent }) => {
    const step = parent && steps[parent.step];
    return step?.kind === "loop" && step.redrawn;
  });
  const [innermost, outermost] = [rounds[0], rounds.at(-1)];
  return innermost && outermost ? { loop: outermost.path.replace(/\[\d+\]$/, ""), path: innermost.path } : null;
}

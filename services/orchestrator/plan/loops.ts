// `loop` and `every`. Only the last round is kept, so their state does not grow.

import type { StepOf } from "../../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import type { StepRun } from "../state.ts";
import {
  blockOpened,
  done,
  type Move,
  NOTHING,
  nameAt,
  type StepInstance,
  stepBegan,
  stepEnded,
  stepFailed,
} from "./step-instance.ts";
import { derive, read, resolve, timeOf } from "./values.ts";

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
  const times = [step.from, step.until].map((template) => timeOf(resolve(state, block, template)));
  return stepBegan(instance, derive(times, []));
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
  return blockOpened(instance, block, index, derive(new Date(from + index * periodMs).toISOString(), []));
}

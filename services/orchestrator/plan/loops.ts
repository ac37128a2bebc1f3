// `loop` and `every`. Only the last round is kept, so their state does not grow.

import type { StepOf } from "../../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import type { Run } from "../state.ts";
import {
  blockOpened,
  done,
  type Move,
  NOTHING,
  nameAt,
  type Place,
  stepBegan,
  stepEnded,
  stepFailed,
} from "./place.ts";
import { derive, read, resolve, timeOf } from "./values.ts";

type Loop = Place<StepOf<"loop">>;
type Every = Place<StepOf<"every">>;

export function beginLoop(place: Loop): MissionEvent {
  return blockOpened(place, place.step.block, 0, resolve(place.state, place.block, place.step.state));
}

export function continueLoop(place: Loop, { results: [last], next }: Run): Move | undefined {
  if (!last) return undefined;
  const { max, onMax, block } = place.step;
  return () => {
    if (last.status !== "done") return [stepEnded(place, last.status === "broke" ? done(last) : last)];
    if (next < max) return [blockOpened(place, block, next, last)];
    return [onMax === "break" ? stepEnded(place, last) : stepFailed(place, `it did not break within ${max} rounds`)];
  };
}

export function beginEvery(place: Every): MissionEvent {
  const { state, block, step } = place;
  const times = [step.from, step.until].map((template) => timeOf(resolve(state, block, template)));
  return stepBegan(place, derive(times, []));
}

const timesOf = ({ began }: Run) => read(began) as [from: number, until: number];

export function continueEvery(place: Every, run: Run): Move | undefined {
  if (run.open > 0 || run.waiting) return undefined;
  const { periodMs, onFailure } = place.step;
  const [last] = run.results;
  const [from, until] = timesOf(run);
  const tickAt = from + run.next * periodMs;
  return () => {
    if (last?.status === "broke") return [stepEnded(place, done(last))];
    if (last?.status === "failed" && onFailure === "fail") return [stepEnded(place, last)];
    if (tickAt >= until) return [stepEnded(place, done(NOTHING))];
    return [{ type: "StepWaiting", ...nameAt(place), on: "timer", message: null, until: tickAt }];
  };
}

/** Ticks never overlap. With `late: "skip"`, one that is a whole period late, or past the end, is left out. */
export function tick(place: Every, run: Run, at: number): MissionEvent {
  const { periodMs, late, block } = place.step;
  const [from, until] = timesOf(run);
  if (late === "skip" && at >= until) return stepEnded(place, done(NOTHING));
  const index = late === "skip" ? Math.max(run.next, Math.floor((at - from) / periodMs)) : run.next;
  return blockOpened(place, block, index, derive(new Date(from + index * periodMs).toISOString(), []));
}

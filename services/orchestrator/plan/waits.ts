// `sleep`, `wait` and `settled`: steps that hold no worker, and end on a timer, a message or the council's word.

import type { StepOf } from "../../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import { done, type Move, NOTHING, nameAt, type Place, stepEnded, stepFailed } from "./place.ts";
import { resolve, timeOf } from "./values.ts";

type Waiting = Place<StepOf<"sleep" | "wait" | "settled">>;

export function beginWait(place: Waiting, at: number): MissionEvent {
  const { state, block, step } = place;
  const waiting = { type: "StepWaiting", ...nameAt(place), message: null } as const;
  if (step.kind === "sleep") {
    const until = step.forMs === null ? timeOf(resolve(state, block, step.until)) : at + step.forMs;
    return { ...waiting, on: "timer", until };
  }
  const until = step.timeoutMs === null ? null : at + step.timeoutMs;
  return step.kind === "wait"
    ? { ...waiting, on: "message", message: step.message, until }
    : { ...waiting, on: "settled", until };
}

export function takeMessage(place: Place<StepOf<"wait">>): Move | undefined {
  const { mailbox } = place.state.missions.must(place.block.mission);
  const kept = mailbox.find(({ message }) => message === place.step.message);
  return kept && (() => [{ ...stepEnded(place, done({ value: kept.payload, evidence: [] })), took: kept.message }]);
}

export function timeUp(place: Waiting): MissionEvent {
  const { step } = place;
  if (step.kind === "settled") return stepFailed(place, `effects were still open after ${step.timeoutMs} ms`);
  if (step.kind === "sleep" || step.onTimeout === "continue") return stepEnded(place, done(NOTHING));
  if (step.onTimeout === "break")
    return stepEnded(place, { ...done(resolve(place.state, place.block, step.value)), status: "broke" });
  return stepFailed(place, `no message ${step.message} came within ${step.timeoutMs} ms`);
}

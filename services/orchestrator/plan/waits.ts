// `sleep`, `wait` and `settled`: steps that hold no worker, and end on a timer, a message or the council's word.

import { keyOf } from "../../../infra/shell/table.ts";
import type { StepOf } from "../../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import { pastEnding } from "../past-endings.ts";
import {
  done,
  keyOfStep,
  type Move,
  NOTHING,
  nameAt,
  pathOf,
  type StepInstance,
  stepEnded,
  stepFailed,
} from "./step-instance.ts";
import { resolve, timeOf } from "./values.ts";

type WaitingStep = StepInstance<StepOf<"sleep" | "wait" | "settled">>;

export function beginWait(instance: WaitingStep, at: number): MissionEvent {
  const { state, block, step } = instance;
  const earlier = pastEnding(state, block.mission, pathOf(instance));
  if (earlier) return stepEnded(instance, earlier.result);
  const waiting = { type: "StepWaiting", ...nameAt(instance), message: null } as const;
  const cutOff = state.deadlines.get(keyOfStep(instance));
  if (step.kind === "sleep") {
    const until = step.forMs === null ? timeOf(state, resolve(state, block, step.until)) : (cutOff ?? at + step.forMs);
    return { ...waiting, on: "timer", until };
  }
  const until = step.timeoutMs === null ? null : (cutOff ?? at + step.timeoutMs);
  return step.kind === "wait"
    ? { ...waiting, on: "message", message: step.message, until }
    : { ...waiting, on: "settled", until };
}

export function takeMessage(instance: StepInstance<StepOf<"wait">>): Move | undefined {
  const { message } = instance.step;
  const value = instance.state.mailboxes.at(keyOf(instance.block.mission, message), 0)?.payload;
  return value && (() => [{ ...stepEnded(instance, done({ ...NOTHING, value })), took: message }]);
}

export function timeUp(instance: WaitingStep): MissionEvent {
  const { step } = instance;
  if (step.kind === "settled") return stepFailed(instance, `effects were still open after ${step.timeoutMs} ms`);
  if (step.kind === "sleep" || step.onTimeout === "continue") return stepEnded(instance, done(NOTHING));
  if (step.onTimeout === "break")
    return stepEnded(instance, { ...done(resolve(instance.state, instance.block, step.value)), status: "broke" });
  return stepFailed(instance, `no message ${step.message} came within ${step.timeoutMs} ms`);
}

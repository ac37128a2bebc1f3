// `run`: opens a task, unless a `once` worker has been given the same one in this mission.

import { keyOf } from "../../../infra/shell/table.ts";
import type { StepOf } from "../../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import type { Payload } from "../../../schemas/events/parts.ts";
import { digest } from "../../../schemas/values/digest.ts";
import { cancelChildren, cancelled } from "../cancelling.ts";
import { standingOrReopened } from "../past-endings.ts";
import type { StepResult } from "../state.ts";
import { type OrchestratorState, specOf, taskKey } from "../state.ts";
import { evidenceOf } from "./evidence.ts";
import { pathOf, type StepInstance, stepEnded } from "./step-instance.ts";
import { allReasonsFor, resolveWhole } from "./values.ts";

type RunPlace = StepInstance<StepOf<"run">>;

export function beginRun(instance: RunPlace): MissionEvent[] {
  const { state, block, id, step } = instance;
  const { value: input, evidence: ofInput } = resolveWhole(state, block, step.input);
  const evidence = evidenceOf([{ evidence: ofInput }, { evidence: allReasonsFor(state, block) }]);
  const task = { mission: block.mission, task: pathOf(instance) };
  const sharing = (result: StepResult, repeats: string) => ({
    ...stepEnded(instance, { ...result, evidence: evidenceOf([result, { evidence }]) }),
    repeats,
  });

  const detached = state.missions.must(block.mission).retries > 0 ? state.tasks.get(taskKey(task)) : undefined;
  if (detached?.input.text === input.text)
    return [{ type: "TaskRejoined", ...task, evidence: evidenceOf([detached, { evidence }]) }];
  // The step begins with the next move.
  if (detached) return [...cancelChildren(state, detached), cancelled(state, task.mission, task.task)];

  const memo = memoOf(instance, input);
  if (memo?.result) return [sharing(memo.result, memo.task)];
  const past = standingOrReopened(state, { ...task, worker: step.worker }, input);
  if (!("stands" in past))
    return [{ type: "TaskOpened", ...task, ...past, worker: step.worker, input, evidence, step: id, delegation: null }];
  return [...(past.differs ? [{ type: "EffectKept", ...task, input } as const] : []), sharing(past.stands, task.task)];
}

/** Whether the same task is open elsewhere, so that this step should wait and share its ending. */
export function awaitsTwin(instance: RunPlace): boolean {
  const { state, block, step } = instance;
  if (!isRemembered(state, block.mission, step)) return false;
  try {
    const { value } = resolveWhole(state, block, step.input);
    return memoOf(instance, value)?.result === null;
  } catch {
    return false; // beginning it will fail, and say why
  }
}

/** A new objective, a retraction or a retry makes an old answer worth asking for again. */
export function memoKey(state: OrchestratorState, mission: string, step: StepOf<"run">, input: Payload): string | null {
  if (!isRemembered(state, mission, step)) return null;
  const { objective, retractions, retries } = state.missions.must(mission);
  return digest(keyOf(mission, step.worker, objective?.version ?? 0, retractions, retries, input.text));
}

function memoOf({ state, block, step }: RunPlace, input: Payload) {
  const key = memoKey(state, block.mission, step, input);
  return key === null ? undefined : state.memos.get(key);
}

function isRemembered(state: OrchestratorState, mission: string, { worker, again, thread }: StepOf<"run">): boolean {
  return specOf(state, mission, worker).once && !again && thread === null;
}

// `run`: opens a task, unless a `once` worker has been given the same one in this mission.
import { keyOf } from "../../../infra/shell/table.ts";
import type { StepOf } from "../../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import type { Payload } from "../../../schemas/events/parts.ts";
import { digest } from "../../../schemas/values/digest.ts";
import { planOf, type State, specOf } from "../state.ts";
import { type Place, pathOf, stepEnded } from "./place.ts";
import { evidenceOf, outward, resolve } from "./values.ts";

type RunPlace = Place<StepOf<"run">>;

export function beginRun(place: RunPlace): MissionEvent {
  const { state, block, id, step } = place;
  const input = resolve(state, block, step.input);
  const memo = memoOf(place, input.value);
  if (memo?.result) return { ...stepEnded(place, memo.result), repeats: memo.task };

  // A task also rests on whatever chose the branch that it is in.
  const { steps } = planOf(state, block.mission);
  const chosen = outward(state, block).filter(({ parent }) => parent && steps[parent.step]?.kind === "branch");
  const evidence = evidenceOf([input, ...chosen.map(({ argument }) => argument)]);
  const task = { mission: block.mission, task: pathOf(place), worker: step.worker };
  return { type: "TaskOpened", ...task, input: input.value, evidence, step: id, delegation: null };
}

/** Whether the same task is open elsewhere, so that this step should wait and share its ending. */
export function awaitsTwin(place: RunPlace): boolean {
  const { state, block, step } = place;
  if (!isRemembered(state, block.mission, step)) return false;
  try {
    const { value } = resolve(state, block, step.input);
    return memoOf(place, value)?.result === null;
  } catch {
    return false; // beginning it will fail, and say why
  }
}

/** A new objective, or a retraction, makes an old answer worth asking for again. */
export function memoKey(state: State, mission: string, step: StepOf<"run">, input: Payload): string | null {
  if (!isRemembered(state, mission, step)) return null;
  const { objective, retractions } = state.missions.must(mission);
  return digest(keyOf(mission, step.worker, objective?.version ?? 0, retractions, input.text));
}

function memoOf({ state, block, step }: RunPlace, input: Payload) {
  const key = memoKey(state, block.mission, step, input);
  return key === null ? undefined : state.memos.get(key);
}

function isRemembered(state: State, mission: string, { worker, again, thread }: StepOf<"run">): boolean {
  return specOf(state, mission, worker).once && !again && thread === null;
}

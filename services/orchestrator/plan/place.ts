// One step of one open block, and the events that are about it.
import { keyOf } from "../../../infra/shell/table.ts";
import type { Of } from "../../../schemas/batches.ts";
import type { Step } from "../../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import { clip, pack } from "../../../schemas/events/parts.ts";
import { type OpenBlock, planOf, type Result, type Sourced, type State } from "../state.ts";

export interface Place<S extends Step = Step> {
  state: State;
  block: OpenBlock;
  id: number;
  step: S;
}

/** What a plan can do next. It throws an InputError where a value does not fit. */
export type Move = (at: number) => MissionEvent[];

export const NOTHING: Sourced = { value: pack(null), evidence: [] };

export function placeOf(state: State, block: OpenBlock, id: number): Place {
  const step = planOf(state, block.mission).steps[id];
  if (!step) throw new Error(`Broken invariant: the plan of ${block.mission} has no step ${id}`);
  return { state, block, id, step };
}

/** Undefined if the step is no longer under way. */
export function runningAt(state: State, name: { mission: string; block: string; step: number }): Place | undefined {
  const block = state.blocks.get(keyOf(name.mission, name.block));
  return block?.runs[name.step] && placeOf(state, block, name.step);
}

export const nameAt = ({ block, id }: Place) => ({ mission: block.mission, block: block.path, step: id });
export const pathOf = ({ block, step }: Place) => (block.path ? `${block.path}/${step.name}` : step.name);
export const parentPath = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const done = ({ value, evidence }: Sourced): Result => ({ status: "done", value, reason: "", evidence });
export const failure = (reason: string): Result => ({ ...NOTHING, status: "failed", reason: clip(reason) });

export function outcomeOf({ status, value, reason, evidence }: Result) {
  return { status, output: value, reason, evidence };
}

export function stepEnded(place: Place, result: Result): Of<MissionEvent, "StepEnded"> {
  return { type: "StepEnded", ...nameAt(place), path: pathOf(place), ...outcomeOf(result), took: null, repeats: null };
}

export function stepFailed(place: Place, reason: string): MissionEvent {
  return stepEnded(place, failure(`${pathOf(place)}: ${reason}`));
}

export function stepBegan(place: Place, { value, evidence }: Sourced): MissionEvent {
  return { type: "StepBegan", ...nameAt(place), value, evidence };
}

export function blockOpened(place: Place, opens: number, index: number, { value, evidence }: Sourced): MissionEvent {
  const path = `${pathOf(place)}[${index}]`;
  return { type: "BlockOpened", ...nameAt(place), opens, index, path, argument: value, evidence };
}

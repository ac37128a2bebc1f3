// Runs a plan. What a block does next follows from its state alone, so `evolve` can tell whether it has a move.
import { keyOf } from "../../../infra/shell/table.ts";
import type { StepOf } from "../../../schemas/definitions/plan.ts";
import { InputError } from "../../../schemas/errors.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import type { Payload } from "../../../schemas/events/parts.ts";
import { type Decision, type Mission, type OpenBlock, planOf, type Result, type Run, type State } from "../state.ts";
import { beginSearch, continueSearch } from "./explore.ts";
import { beginFanOut, continueFanOut } from "./fan-out.ts";
import { beginEvery, beginLoop, continueEvery, continueLoop, tick } from "./loops.ts";
import {
  blockOpened,
  done,
  failure,
  type Move,
  NOTHING,
  outcomeOf,
  type Place,
  placeOf,
  stepEnded,
  stepFailed,
} from "./place.ts";
import { awaitsTwin, beginRun } from "./runs.ts";
import { inline, resolve } from "./values.ts";
import { beginWait, takeMessage, timeUp } from "./waits.ts";

/** These keep an entry well within a record. A timer makes the rest of the moves in the next one. */
const MAX_MOVES = 50;
const MAX_TEXT_LENGTH = 30_000;

export function* advance(state: State, id: string, at: number): Decision {
  for (let moves = 0, length = 0; moves < MAX_MOVES && length < MAX_TEXT_LENGTH; moves++) {
    const mission = state.missions.get(id);
    const move = mission && nextMove(state, mission);
    if (!move) return;
    for (const event of move(at)) {
      length += textLength(event);
      yield event;
    }
  }
}

function textLength(event: MissionEvent): number {
  if (event.type === "BacklogChanged") return MAX_TEXT_LENGTH;
  const { input, output, argument, value } = event as Partial<
    Record<"input" | "output" | "argument" | "value", Payload>
  >;
  return (input ?? output ?? argument ?? value)?.text.length ?? 0;
}

function nextMove(state: State, mission: Mission): Move | undefined {
  const { id, orphans, stirred, stopped, closing } = mission;
  const orphan = orphans.at(-1);
  if (orphan !== undefined) return () => [cancelled(state, id, orphan)];
  if (stopped && !closing) return () => [missionClosing(id, stopped)];
  return stirred[0] === undefined ? undefined : moveOf(state, state.blocks.must(keyOf(id, stirred[0])));
}

export function cancelled(state: State, mission: string, task: string): MissionEvent {
  const { attempt } = state.tasks.must(keyOf(mission, task));
  const output = NOTHING.value;
  return { type: "TaskEnded", mission, task, attempt, status: "cancelled", output, reason: "", evidence: [] };
}

export function missionClosing(mission: string, { status, value, reason }: Result): MissionEvent {
  return { type: "MissionClosing", mission, status: status === "broke" ? "done" : status, output: value, reason };
}

export function moveOf(state: State, block: OpenBlock): Move | undefined {
  const { cutShort, outputs, runs, tasks } = block;
  if (cutShort) return () => [blockEnded(block, cutShort)];
  for (const [id, run] of Object.entries(runs)) {
    const place = placeOf(state, block, Number(id));
    const move = continuation(place, run);
    if (move) return guarded(place, move);
  }
  const { steps = [], output = null } = planOf(state, block.mission).blocks[block.number] ?? {};
  const left = steps.filter((id) => !outputs[id]);
  for (const id of left) {
    const place = placeOf(state, block, id);
    const { step } = place;
    if (runs[id] || tasks[id] || !step.after.every((other) => outputs[other])) continue;
    if (step.kind !== "run" || !awaitsTwin({ ...place, step })) return guarded(place, (at) => begin(place, at));
  }
  if (left.length > 0) return undefined;
  return catchingBadValues(
    () => [blockEnded(block, done(resolve(state, block, output)))],
    (reason) => blockEnded(block, failure(`the output of ${block.path || "the plan"}: ${reason}`)),
  );
}

function blockEnded({ mission, path }: OpenBlock, result: Result): MissionEvent {
  if (path === "" && result.status === "done") return missionClosing(mission, result);
  return { type: "BlockEnded", mission, path, ...outcomeOf(result) };
}

/** A value that does not fit fails its step. */
function guarded(place: Place, move: Move): Move {
  return catchingBadValues(move, (reason) => stepFailed(place, reason));
}

function catchingBadValues(move: Move, onBadValue: (reason: string) => MissionEvent): Move {
  return (at) => {
    try {
      return move(at);
    } catch (error) {
      if (error instanceof InputError) return [onBadValue(error.message)];
      throw error;
    }
  };
}

function begin(place: Place, at: number): MissionEvent[] {
  const { state, block, step } = place;
  switch (step.kind) {
    case "run":
      return [beginRun({ ...place, step })];
    case "branch":
      return [choose({ ...place, step })];
    case "each":
    case "fork":
      return [beginFanOut({ ...place, step })];
    case "loop":
      return [beginLoop({ ...place, step })];
    case "every":
      return [beginEvery({ ...place, step })];
    case "explore":
      return beginSearch({ ...place, step });
    case "break":
      return [stepEnded(place, { ...done(resolve(state, block, step.value)), status: "broke" })];
    case "fail": {
      const pieces = [inline(resolve(state, block, step.reason))].flat();
      return [stepEnded(place, failure(pieces.map(asText).join("")))];
    }
    default:
      return [beginWait({ ...place, step }, at)];
  }
}

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

function choose(place: Place<StepOf<"branch">>): MissionEvent {
  const { state, block, step } = place;
  const on = resolve(state, block, step.on);
  const text = asText(inline(on));
  const index = step.cases.findIndex(({ equals }) => equals === text);
  const opens = step.cases[index]?.block ?? step.otherwise;
  if (opens === null) {
    const cases = step.cases.map(({ equals }) => equals).join(", ");
    throw new InputError(`it has no case for ${text.slice(0, 100)}, only for ${cases}`);
  }
  const chosen = planOf(state, block.mission).blocks[opens];
  if (chosen?.steps.length === 0 && chosen.output === null) return stepEnded(place, done(NOTHING));
  return blockOpened(place, opens, index < 0 ? step.cases.length : index, on);
}

function continuation(place: Place, run: Run): Move | undefined {
  const { step } = place;
  const [result] = run.results;
  switch (step.kind) {
    case "branch":
      return result && (() => [stepEnded(place, result)]);
    case "each":
    case "fork":
      return continueFanOut({ ...place, step }, run);
    case "loop":
      return continueLoop({ ...place, step }, run);
    case "every":
      return continueEvery({ ...place, step }, run);
    case "explore":
      return continueSearch({ ...place, step }, run);
    case "wait":
      return takeMessage({ ...place, step });
    default:
      return undefined;
  }
}

export function* onStepTimer(place: Place, at: number): Decision {
  const { step } = place;
  const run = place.block.runs[place.id];
  if (step.kind === "every" && run) yield tick({ ...place, step }, run, at);
  if (step.kind === "sleep" || step.kind === "wait" || step.kind === "settled")
    yield* guarded(place, () => [timeUp({ ...place, step })])(at);
}

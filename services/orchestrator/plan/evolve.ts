// How events change a mission's open blocks.

import { keyOf } from "../../../infra/shell/table.ts";
import { AT_ONCE } from "../../../infra/shell/timers.ts";
import type { Of } from "../../../schemas/batches.ts";
import type { StepOf } from "../../../schemas/definitions/plan.ts";
import { blocksOf, reportsEach } from "../../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import { pack, unpack } from "../../../schemas/events/parts.ts";
import { member } from "../../../schemas/values/template.ts";
import { addTurn } from "../briefs.ts";
import { noteBlockEnding, noteEnding } from "../past-endings.ts";
import { noteMessageTaken } from "../skew.ts";
import {
  type OpenBlock,
  type OrchestratorState,
  planOf,
  type RunningMission,
  type StepResult,
  type StepRun,
} from "../state.ts";
import { outlivesFailures } from "./blocks.ts";
import type { ValueWithEvidence } from "./evidence.ts";
import { evidenceOf } from "./evidence.ts";
import { evolveSearch } from "./explore.ts";
import { digestOfState } from "./loops.ts";
import { moveOf } from "./moves.ts";
import { memoKey } from "./runs.ts";
import { isGuard, mayAct } from "./shape.ts";
import type { StepInstance } from "./step-instance.ts";
import { done, keyOfStep, NOTHING, pathOf, resultOf, stepInstance } from "./step-instance.ts";
import { ownersOf } from "./values.ts";

type StepEvent = Of<MissionEvent, "StepBegan" | "StepWaiting" | "BlockOpened" | "BacklogChanged" | "StepEnded">;

export const stepTimer = (mission: string, block: string, step: number | string) =>
  `step:${keyOf(mission, block, step)}`;

export function evolveStep(state: OrchestratorState, event: StepEvent): void {
  const block = editBlock(state, event.mission, event.block);
  const instance = stepInstance(state, block, event.step);
  if (event.type === "StepEnded") return endStep(instance, event);
  block.runs[event.step] ??= newStepState();
  const run = block.runs[event.step] as StepRun;
  switch (event.type) {
    case "StepBegan":
      return beginStep(instance, run, event);
    case "StepWaiting":
      run.waiting = { on: event.on, message: event.message };
      if (event.until !== null) state.timers.set(stepTimer(event.mission, event.block, event.step), event.until);
      return;
    case "BacklogChanged":
      return evolveSearch(instance, run, event);
    case "BlockOpened": {
      noteOpening(instance, run, event);
      const parent = { path: event.block, step: event.step, index: event.index };
      const argument = { value: event.argument, evidence: event.evidence, parts: event.parts };
      return openBlock(state, event.mission, event.path, event.opens, parent, argument);
    }
  }
}

function newStepState(): StepRun {
  // biome-ignore format: grouped as in the type
  return {
    began: NOTHING, next: 0, ahead: [], open: 0, unread: [],
    successes: 0, failures: 0, lost: 0, lastFailure: null, evidence: [], numbering: null,
    waiting: null, yielded: { findings: false, leads: false }, roundsWithoutFinding: 0, seen: [],
  };
}

function beginStep(instance: StepInstance, run: StepRun, event: Of<MissionEvent, "StepBegan">): void {
  const { state, block, step } = instance;
  const began = { value: event.value, evidence: event.evidence, parts: event.parts };
  // In format 1, the first leads came in an event of their own.
  if (step.kind === "explore")
    return void (event.value.text !== "null" && run.unread.push({ ...done(began), index: null }));
  run.began = began;
  run.numbering = event.batch?.numbering ?? null;
  if (step.kind !== "each" || !mayAct(planOf(state, block.mission), step.block)) return;
  state.numbered.set(keyOfStep(instance), run.numbering ? pack(member(unpack(run.numbering), "items")) : event.value);
}

/** A loop whose states must differ compares each with this many before it. */
const STATES_KEPT = 100;

function noteOpening(instance: StepInstance, run: StepRun, { index, argument }: Of<MissionEvent, "BlockOpened">): void {
  const { state, step } = instance;
  if (step.kind === "loop" || step.kind === "every") run.unread = [];
  if (step.kind === "loop" && step.distinct) run.seen = [...run.seen.slice(1 - STATES_KEPT), digestOfState(argument)];
  if (step.kind === "every") state.ticks.set(keyOf(keyOfStep(instance), run.next), index);
  run.open++;
  run.waiting = null;
  if (step.kind === "each" && index > run.next) return void run.ahead.push(index);
  run.next = index + 1;
  while (run.ahead.includes(run.next)) run.next++;
  run.ahead = run.ahead.filter((position) => position > run.next);
}

export function openBlock(
  state: OrchestratorState,
  mission: string,
  path: string,
  number: number,
  parent: OpenBlock["parent"],
  argument: ValueWithEvidence,
): void {
  const block = {
    mission,
    path,
    number,
    parent,
    argument,
    guards: [],
    outputs: {},
    runs: {},
    tasks: {},
    earlyEnding: null,
  };
  state.blocks.add(keyOf(mission, path), block);
  state.missions.edit(mission).blocks.push(path);
  editBlock(state, mission, path);
}

/** For a block that is about to change, and so may have a move afterwards. */
export function editBlock(state: OrchestratorState, mission: string, path: string): OpenBlock {
  const { changedBlocks } = state.missions.edit(mission);
  if (!changedBlocks.includes(path)) changedBlocks.push(path);
  return state.blocks.edit(keyOf(mission, path));
}

export function markAllChanged(mission: RunningMission): void {
  mission.changedBlocks = [...mission.blocks];
}

export function settleStep(block: OpenBlock, step: number, result: StepResult): void {
  delete block.runs[step];
  delete block.tasks[step];
  if (result.status === "done") block.outputs[step] = result;
  else block.earlyEnding ??= result;
}

function endStep(instance: StepInstance, event: Of<MissionEvent, "StepEnded">): void {
  const { state, block, id, step } = instance;
  const mission = state.missions.edit(event.mission);
  const run = block.runs[id];
  const result = resultOf(event);
  const isWait = (step.kind === "sleep" || step.kind === "wait") && event.status !== "failed";
  if (isWait) noteEnding(state, event.mission, event.path, result);
  if (outlivesFailures(step))
    noteEnding(state, event.mission, event.path, { ...NOTHING, status: event.status, reason: "" });
  if (event.status === "failed" && run && passesTolerance(instance))
    Object.assign(mission, { keepsEffects: true, exceeded: event.path });
  if (event.evidence.length > 0 && isGuard(planOf(state, event.mission), step))
    block.guards = evidenceOf([{ evidence: block.guards }, event]);
  if (step.kind === "run" && event.repeats === event.path) noteStandingTask({ ...instance, step }, result);

  // After a rewind, tasks may be open in blocks that the plan has not come back to.
  if (run?.open || (mission.retries > 0 && blocksOf(step).length > 0)) drop(state, mission, `${event.path}[`);
  forgetRun(instance);
  if (mission.retries > 0 && run?.waiting) state.deadlines.delete(keyOfStep(instance));
  if (event.took !== null) noteMessageTaken(state, event.mission, event.took, id);
  settleStep(block, id, result);
}

/** Whether this is a batch whose failure will be the mission's. One within a block that may fail is undone with that. */
function passesTolerance({ state, block, step }: StepInstance): boolean {
  if (!("join" in step) || typeof step.join !== "object") return false;
  return !ownersOf(state, block).some(outlivesFailures);
}

function noteStandingTask(instance: StepInstance<StepOf<"run">>, result: StepResult): void {
  const { state, block, step } = instance;
  const input = state.endings.get(keyOfStep(instance))?.task?.input;
  if (!input) return;
  const turn = { input, output: result.value, evidence: result.evidence };
  if (step.thread !== null && result.status === "done") addTurn(state.missions.edit(block.mission), step.thread, turn);
  const memo = memoKey(state, block.mission, step, input);
  if (memo !== null) state.memos.set(memo, { task: pathOf(instance), result });
}

export function endBlock(state: OrchestratorState, event: Of<MissionEvent, "BlockEnded">): void {
  const mission = state.missions.edit(event.mission);
  const { parent, argument } = state.blocks.must(keyOf(event.mission, event.path));
  const result = resultOf(event);
  drop(state, mission, event.path);
  if (!parent) {
    mission.stopped = result;
    return;
  }
  if (event.undo) mission.toUndo.push(event.path);
  if (event.failedItem !== null) mission.hasFailedItems = true;

  const owner = stepInstance(state, editBlock(state, event.mission, parent.path), parent.step);
  const run = owner.block.runs[parent.step] as StepRun;
  if (outlivesFailures(owner.step)) noteBlockEnding(state, event, argument.value);
  run.open--;
  if (owner.step.kind !== "each" && owner.step.kind !== "fork")
    return void run.unread.push({ index: parent.index, ...result });

  state.results.add(keyOf(keyOfStep(owner), parent.index), result);
  if (event.status === "done") run.successes++;
  else if (event.status === "cancelled") run.lost++;
  else Object.assign(run, { failures: run.failures + 1, lastFailure: result });
  if (event.status === "done" || reportsEach(owner.step.join)) run.evidence = evidenceOf([run, result]);
}

export function joinGathered(
  state: OrchestratorState,
  { mission, id, of, gatheredBy }: Of<MissionEvent, "EvidenceJoined">,
): void {
  const run = gatheredBy && editBlock(state, mission, gatheredBy.block).runs[gatheredBy.step];
  if (run) run.evidence = [...run.evidence.slice(of.length), id];
}

/** Forgets the blocks whose paths start so. Their tasks become orphans, which the next moves cancel. */
export function drop(state: OrchestratorState, mission: RunningMission, prefix: string): void {
  const outside = (path: string) => !path.startsWith(prefix);
  for (const path of mission.blocks.filter((each) => !outside(each))) {
    const block = state.blocks.must(keyOf(mission.id, path));
    for (const step of Object.keys(block.runs)) forgetRun(stepInstance(state, block, Number(step)));
    state.blocks.delete(keyOf(mission.id, path));
  }
  mission.blocks = mission.blocks.filter(outside);
  mission.changedBlocks = mission.changedBlocks.filter(outside);
  mission.orphans = [...mission.orphans.filter(outside), ...mission.tasks.filter((path) => !outside(path))];
}

/** Removes what a step under way keeps outside its block's row. */
function forgetRun(instance: StepInstance): void {
  const { state, block, id, step } = instance;
  const run = block.runs[id];
  if (!run) return;
  const key = keyOfStep(instance);
  state.timers.clear(stepTimer(block.mission, block.path, id));
  if (step.kind === "explore") state.backlog.forget(key);
  if (step.kind !== "each" && step.kind !== "fork") return;
  for (let position = 0; position < run.next; position++) state.results.delete(keyOf(key, position));
  for (const position of run.ahead) state.results.delete(keyOf(key, position));
}

/** Keeps the mission's timer set for as long as it has a move that no entry has made. */
export function scheduleMoves(state: OrchestratorState, id: string): void {
  const mission = state.missions.get(id);
  if (!mission) return;
  const { changedBlocks, orphans, toUndo, stopped, closing } = mission;
  while (changedBlocks[0] !== undefined && !moveOf(state, state.blocks.must(keyOf(id, changedBlocks[0]))))
    state.missions.edit(id).changedBlocks.shift();
  if (changedBlocks.length + orphans.length + toUndo.length > 0 || (stopped && !closing))
    state.timers.set(`advance:${id}`, AT_ONCE);
  else state.timers.clear(`advance:${id}`);
}

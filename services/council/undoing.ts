import { keyOf } from "../../infra/shell/table.ts";
import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Payload } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { effectOfUndo } from "../../schemas/ids.ts";
import { digest } from "../../schemas/values/digest.ts";
import { admitAndJudge, BY_DEFAULT } from "./judging.ts";
import { actionIn, inForce } from "./policies.ts";
import type {
  CouncilDecision,
  CouncilState,
  Proposal,
  ProposalEndEvent,
  Rollback,
  TaskAddress,
  UndoableEffect,
} from "./state.ts";
import { taskKey } from "./state.ts";
import { forgetUnfounded, noteUnfounded, questionBeforeUndo } from "./unfounded.ts";

// Compensable effects are undone by block: one that failed or lost, or the whole mission. Each goes through the gate, one
// at a time and the last first. Different blocks are undone side by side.

/** The mission's own block, whose path is empty, and each block around the task. */
function blocksAround(task: string): string[] {
  return ["", ...Array.from(task.matchAll(/\](?=\/)/g), ({ index }) => task.slice(0, index + 1))];
}

export function noteUndoable(state: CouncilState, effect: Proposal, receipt: Payload, appliedAt: number): void {
  const previous: UndoableEffect["previous"] = {};
  for (const path of blocksAround(effect.task)) {
    const key = keyOf(effect.mission, path);
    previous[path] = state.lastUndoable.get(key) ?? null;
    state.lastUndoable.set(key, effect.proposal);
    if (state.rollbacks.get(key)) state.rollbacks.edit(key).next = effect.proposal;
  }
  const { retries } = state.missions.must(effect.mission);
  state.undoable.set(effect.proposal, { effect, receipt, appliedAt, retries, tries: 0, declinedIn: null, previous });
}

/** For a mission that will not be opened again. */
export function forgetUndoable(state: CouncilState, mission: string): void {
  for (let id = state.lastUndoable.get(keyOf(mission, "")); id; ) {
    const { previous } = state.undoable.must(id);
    for (const path of Object.keys(previous)) state.lastUndoable.delete(keyOf(mission, path));
    state.undoable.delete(id);
    id = previous[""] ?? undefined;
  }
}

/** The mission's effects that a rollback would undo, the last first. */
export function* standingUndoable(state: CouncilState, mission: string): Generator<Proposal, void> {
  let next = state.lastUndoable.get(keyOf(mission, "")) ?? null;
  for (
    let each = nextToUndo(state, { mission, path: "", next });
    each;
    each = nextToUndo(state, { mission, path: "", next })
  ) {
    yield each.effect;
    next = each.previous[""] ?? null;
  }
}

export function beginRollback(state: CouncilState, mission: string, path: string): void {
  const key = keyOf(mission, path);
  if (!state.rollbacks.get(key)) state.rollbacks.set(key, { mission, path, next: state.lastUndoable.get(key) ?? null });
}

export function noteBlockToUndo(state: CouncilState, { mission: id, path }: Of<VerdictEvent, "UndoNoted">): void {
  const mission = state.missions.edit(id);
  mission.undoing++;
  beginRollback(state, id, path);
  // A task that has ended may have left an effect pending.
  for (const { proposal, kind } of openIn(state, id, path)) {
    if (kind !== "action") continue;
    state.proposals.edit(proposal).abandoned = true;
    state.timers.set(`review:${proposal}`, AT_ONCE);
  }
  state.timers.set(`undo:${keyOf(id, path)}`, AT_ONCE);
}

export function* undoBlock(state: CouncilState, key: string, at: number): CouncilDecision {
  const rollback = state.rollbacks.must(key);
  const { mission, path } = rollback;
  const mayNeedUndo = ({ kind, name }: Proposal) =>
    kind === "undo" || (kind === "action" && actionIn(inForce(state), name)?.reversibility === "compensable");
  if (openIn(state, mission, path).some(mayNeedUndo)) return;
  const next = nextToUndo(state, rollback);
  if (next) yield* proposeUndo(state, next, at);
  else yield { type: "BlockUndone", mission, path };
}

export function noteBlockUndone(state: CouncilState, { mission, path }: Of<VerdictEvent, "BlockUndone">): void {
  state.rollbacks.delete(keyOf(mission, path));
  state.timers.clear(`undo:${keyOf(mission, path)}`);
  state.missions.edit(mission).undoing--;
  if (state.missions.must(mission).closing) state.timers.set(`clear:${mission}`, AT_ONCE);
}

function openIn(state: CouncilState, mission: string, path: string): Proposal[] {
  return state.missions
    .must(mission)
    .open.map((id) => state.proposals.must(id))
    .filter(({ task }) => task.startsWith(path));
}

export function nextToUndo(state: CouncilState, { mission, path, next }: Rollback): UndoableEffect | undefined {
  const isOver = ({ effect, declinedIn }: UndoableEffect) =>
    state.undone.get(effect.key) || (path !== "" && declinedIn === state.missions.must(mission).retries);
  let undoable = next === null ? undefined : state.undoable.must(next);
  while (undoable && isOver(undoable)) undoable = state.undoable.get(undoable.previous[path] ?? "");
  return undoable;
}

/** An undo that follows a failed one is another effect, with another key. */
export function undoId(effect: string, tries: number): string {
  return `${effect}-u${tries > 1 ? tries : ""}`;
}

export function* proposeUndo(state: CouncilState, undoable: UndoableEffect, at: number): CouncilDecision {
  const { mission, proposal, task, name, version, value, key } = undoable.effect;
  const tries = undoable.tries + 1;
  const undo = { mission, proposal: undoId(proposal, tries), task, kind: "undo" as const, name, version, value };
  const undoKey = digest(tries > 1 ? keyOf(key, "undo", tries) : keyOf(key, "undo"));
  const question = questionBeforeUndo(state, undoable);
  yield* admitAndJudge(state, { ...BY_DEFAULT, ...undo, cites: [], proposer: "council", key: undoKey, question }, at);
}

export function noteUndoProposed(state: CouncilState, mission: string, undo: string): UndoableEffect {
  const undoable = state.undoable.edit(effectOfUndo(undo));
  const { proposal } = undoable.effect;
  undoable.tries++;
  for (const [path, previous] of Object.entries(undoable.previous)) {
    const rollback = state.rollbacks.get(keyOf(mission, path));
    if (rollback && nextToUndo(state, rollback) === undoable)
      state.rollbacks.edit(keyOf(mission, path)).next = previous;
  }
  if (state.unfounded.get(proposal)) state.unfounded.edit(proposal).undoTriedIn = state.missions.must(mission).retries;
  return undoable;
}

export function noteUndoEnded(state: CouncilState, event: ProposalEndEvent): void {
  const { effect, appliedAt } = state.undoable.must(effectOfUndo(event.proposal));
  const { mission: id, proposal, task, key, name: action, value: input, place, charges } = effect;
  const mission = state.missions.edit(id);
  if (event.type === "ProposalFulfilled") {
    state.undone.set(key, { charges, appliedAt, redone: false });
    mission.undone++;
    if (place !== null && state.tasks.get(taskKey(effect))) state.tasks.edit(taskKey(effect)).undone.push(place);
    return forgetUnfounded(state, id, proposal);
  }
  if (event.code === "rejected") state.undoable.edit(proposal).declinedIn = mission.retries;
  // The result of a mission that is undone as a whole shows what could not be.
  if (mission.stopped !== null) return;
  const why = `its branch was given up, and its undo did not succeed: ${event.code}: ${event.reason}`;
  noteUnfounded(state, id, { effect: proposal, task, key, action, input, why, retracted: null });
  state.unfounded.edit(proposal).undoTriedIn = mission.retries;
}

/** Call when a proposal of the task has ended. */
export function continueRollbacks(state: CouncilState, { mission, task }: TaskAddress): void {
  if (state.missions.must(mission).undoing === 0) return;
  for (const path of blocksAround(task).slice(1))
    if (state.rollbacks.get(keyOf(mission, path))) state.timers.set(`undo:${keyOf(mission, path)}`, AT_ONCE);
}

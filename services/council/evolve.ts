// How events about the policy, missions and grants change the state. Those about one proposal are in `evolve-proposal.ts`.

import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import { NO_COST } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { evolveSpend } from "./budgets.ts";
import { rewindCounters } from "./caps.ts";
import { noteCleared, noteRevisit, watchSettling } from "./closing.ts";
import { evolveDebt, reviewHalts } from "./debt.ts";
import { countEffects, forgetRefusals, isOtherInput, standingEffects, undoneEffects } from "./effects.ts";
import { noteJoin } from "./evidence.ts";
import { evolveProposal, noteIndex } from "./evolve-proposal.ts";
import { adopted } from "./policies.ts";
import { watchQueues } from "./queues.ts";
import { canMigrate } from "./releases.ts";
import { noteRetraction } from "./retraction.ts";
import { review, reviewAll } from "./review-timers.ts";
import { type CouncilState, isApproved, type Proposal, pauseKey, proposalsWhere, taskKey } from "./state.ts";
import { endTrial, evolveTrials, noteHaltForTrials, noteStartForTrials } from "./trials.ts";
import { beginRollback, noteBlockToUndo, noteBlockUndone } from "./undoing.ts";
import { noteQuestioned } from "./unfounded.ts";

export function evolve(state: CouncilState, event: VerdictEvent, at: number): void {
  if ("proposal" in event) return evolveProposal(state, event, at);
  switch (event.type) {
    case "RestartNoted": {
      const cutOff = reviewAll(state, ({ waitsFor }) => waitsFor?.on === "facts" || waitsFor?.on === "votes");
      for (const { proposal } of cutOff) state.proposals.edit(proposal).waitsFor = { on: "restart" };
      return;
    }
    case "PolicyAdopted": {
      const catalog = event.catalog ?? state.policies.must("current").catalog;
      state.policies.set("current", { ...adopted({ ...event, catalog }), hash: event.hash });
      const awaitsHours = ({ waitsFor }: Proposal) => waitsFor?.on === "hours";
      if (event.catalog === null) reviewAll(state, awaitsHours);
      else
        review(
          state,
          proposalsWhere(state, (each) => awaitsHours(each) || dependsOnRelease(state, each)),
        );
      watchQueues(state);
      return reviewHalts(state);
    }
    case "CatalogAdopted": {
      const { policy, source } = state.policies.must("current");
      state.policies.set("current", adopted({ ...event, policy, source }));
      review(
        state,
        proposalsWhere(state, (proposal) => dependsOnRelease(state, proposal)),
      );
      return watchQueues(state);
    }
    case "ExecutorStartNoted":
      reviewAll(state, ({ waitsFor }) => waitsFor?.on === "release");
      return;
    case "MissionReleased":
      for (const { proposal } of reviewAll(
        state,
        ({ mission, waitsFor }) => mission === event.mission && waitsFor?.on === "release",
      ))
        state.proposals.edit(proposal).released = true;
      return;
    case "HaltSet":
      if (event.halted) state.halts.set(event.mission ?? "", event.reason);
      else state.halts.delete(event.mission ?? "");
      noteHaltForTrials(state, event);
      reviewAll(state, (proposal) => proposal.mission === event.mission && dependsOnPauses(proposal));
      return;
    case "DebtAdded":
    case "DebtCleared":
      endTrial(state, event.cause);
      return evolveDebt(state, event, at);
    case "BreakerSet": {
      const { breaker, failures, openUntil, reason } = event;
      return failures > 0
        ? state.breakers.set(breaker, { failures, openUntil, reason })
        : state.breakers.delete(breaker);
    }
    case "SpendReserved":
    case "SpendSettled":
      noteIndex(state, event.spend);
      return evolveSpend(state, event, at);
    case "EvidenceRetracted":
      return noteRetraction(state, event);
    case "SettlingNoted":
      state.missions.edit(event.mission).settling.push({ block: event.block, step: event.step });
      return watchSettling(state, event.mission);
    case "MissionSettled":
      state.missions.edit(event.mission).settling.shift();
      return watchSettling(state, event.mission);
    case "PauseSet": {
      const { kind, name, by, reason } = event;
      if (event.paused) state.pauses.set(pauseKey(kind, name), `${by} paused the ${kind}${reason && `: ${reason}`}`);
      else state.pauses.delete(pauseKey(kind, name));
      reviewAll(state, dependsOnPauses);
      return;
    }
    case "MissionNoted":
      return noteMission(state, event);
    case "MissionStopped":
      return stop(state, event.mission, `${event.by} cancelled the mission${event.reason && `: ${event.reason}`}`);
    case "ClosingNoted": {
      const { mission, failed, keepsEffects, revisitable } = event;
      Object.assign(state.missions.edit(mission), { closing: true, failed, revisitable });
      if (failed && !keepsEffects) stop(state, mission, "the mission failed");
      return state.timers.set(`clear:${mission}`, AT_ONCE);
    }
    case "MissionCleared":
      return noteCleared(state, event.mission);
    case "RetryNoted":
      noteRevisit(state, event);
      return event.why === "cancel" ? stop(state, event.mission, "the mission was cancelled") : undefined;
    case "UndoNoted":
      return noteBlockToUndo(state, event);
    case "BlockUndone":
      return noteBlockUndone(state, event);
    case "JoinNoted":
      return noteJoin(state, event);
    case "RepairOrdered":
      if (state.missions.get(event.mission)) state.missions.edit(event.mission).awaitsRepair = true;
      return;
    case "EffectQuestioned":
      return noteQuestioned(state, event);
    case "QuestionClosed":
      return state.questioned.delete(event.key);
    case "FixNoted":
    case "TrialOrdered":
      return evolveTrials(state, event);
    case "GrantNoted":
      return noteGrant(state, event);
    case "LeasesNoted":
      for (const attempt of event.attempts) state.grants.edit(String(attempt)).expiresAt = event.expiresAt;
      return;
    case "GrantRevoked": {
      const grant = state.grants.must(String(event.attempt));
      state.tasks.edit(taskKey(grant)).attempt = null;
      forgetRefusals(state, grant, state.tasks.must(taskKey(grant)).effects, event.how);
      return state.grants.delete(String(event.attempt));
    }
    case "TaskForgotten":
      return forgetTask(state, event);
  }
}

const dependsOnPauses = (proposal: Proposal) => isApproved(proposal) || proposal.waitsFor?.on === "pause";

function dependsOnRelease(state: CouncilState, proposal: Proposal): boolean {
  const on = proposal.waitsFor?.on;
  return on === "release" || (on === "person" && canMigrate(state, proposal));
}

function stop(state: CouncilState, id: string, reason: string): void {
  const mission = state.missions.edit(id);
  mission.stopped ??= reason;
  beginRollback(state, id, "");
  for (const proposal of mission.open) state.timers.set(`review:${proposal}`, AT_ONCE);
}

function noteMission(
  state: CouncilState,
  { mission, scope, input, by, budget }: Of<VerdictEvent, "MissionNoted">,
): void {
  // biome-ignore format: grouped as in the type
  state.missions.add(mission, {
    scope, input, by, stopped: null, closing: false, failed: false, revisitable: false, awaitsRepair: false, finishedIn: null,
    isSession: false, retries: 0, open: [], applied: [], undone: 0, undoing: 0, settling: [],
    budget, used: { ...NO_COST }, spends: [], debts: [],
  });
  noteStartForTrials(state, mission);
}

function noteGrant(state: CouncilState, event: Of<VerdictEvent, "GrantNoted">): void {
  const { mission, task: path, attempt, holder, expiresAt, worker, model, input, capability, evidence, budget } = event;
  const origin = { worker, model, input, capability, evidence, turn: event.turn };
  const known = state.tasks.get(taskKey(event));
  // A worker that takes the task over has its own budget, and has repeated nothing.
  const { used, calls } = known?.origin.worker === worker ? known : { used: { ...NO_COST }, calls: [] };
  const { done = false, effects = countEffects(state, event), declined = [] } = known ?? {};
  if (event.turn) state.missions.edit(mission).isSession = true;
  if (event.turn && !event.continues) forgetRefusals(state, event, effects, "failed");
  // Code that starts from the top has not yet proposed any of the earlier effects again.
  const unmatched = event.continues && known ? known.unmatched : standingEffects(state, event, effects);
  const { round } = event;
  const undone = known?.undone ?? undoneEffects(state, event, effects);
  state.tasks.set(taskKey(event), {
    origin,
    attempt,
    retries: known?.retries ?? state.missions.must(mission).retries,
    done,
    effects,
    round,
    unmatched,
    undone,
    differing: event.continues && known ? known.differing : [],
    additions: known?.additions ?? [],
    inputChanged: known?.inputChanged ?? isOtherInput(state, event, effects, origin.input),
    claims: event.continues && known ? known.claims : [],
    declined,
    budget,
    used,
    calls,
  });
  state.grants.set(String(attempt), { mission, task: path, holder, expiresAt, lastIndex: 0 });
  state.counts.set("attempts", attempt);
}

function forgetTask(state: CouncilState, event: Of<VerdictEvent, "TaskForgotten">): void {
  state.grants.delete(String(state.tasks.must(taskKey(event)).attempt));
  state.tasks.delete(taskKey(event));
  for (const id of state.missions.must(event.mission).open) {
    const { task, kind } = state.proposals.must(id);
    if (task !== event.task || (kind === "action" && !event.abandoned)) continue;
    state.proposals.edit(id).abandoned = true;
    state.timers.set(`review:${id}`, AT_ONCE);
  }
}

/** See `Core.rewind`. */
export function rewindTimes(state: CouncilState, byMs: number, at: number): void {
  rewindCounters(state, at);
  for (const [name, { nextAt }] of state.queues.entries())
    if (nextAt > at) state.queues.edit(name).nextAt = nextAt - byMs;
  for (const [attempt] of state.grants.entries()) state.grants.edit(attempt).expiresAt -= byMs;
  for (const [name, breaker] of state.breakers.entries()) {
    if (breaker.openUntil !== null) state.breakers.edit(name).openUntil = breaker.openUntil - byMs;
  }
  const recent = state.debtChanges.get("recent");
  if (recent)
    state.debtChanges.set(
      "recent",
      recent.map(([time, units]) => [Math.min(time, at), units]),
    );
}

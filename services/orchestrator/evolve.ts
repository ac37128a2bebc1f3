// How events about missions, hosts and pauses change the state. Tasks are in `evolve-task.ts`, and blocks in `plan/`.

import { keyOf } from "../../infra/shell/table.ts";
import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import type { PlanGraph } from "../../schemas/definitions/plan.ts";
import { type Release, UNNAMED_RELEASE } from "../../schemas/definitions/release.ts";
import { startDigest } from "../../schemas/events/commands.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import { unpack } from "../../schemas/events/parts.ts";
import { evolveTask } from "./evolve-task.ts";
import { messageDigest } from "./missions.ts";
import { noteRetraction } from "./past-endings.ts";
import { drop, endBlock, evolveStep, joinGathered, markAllChanged, openBlock, scheduleMoves } from "./plan/evolve.ts";
import { NOTHING } from "./plan/step-instance.ts";
import { nextMatch } from "./queues.ts";
import { allow, noteRelease, reviewHeld } from "./releases.ts";
import { reopen, rewind } from "./retry.ts";
import { keepInMailbox } from "./skew.ts";
import type { RunningMission } from "./state.ts";
import { count, type OrchestratorState, pauseKey, planOf } from "./state.ts";

export function evolve(state: OrchestratorState, event: MissionEvent, at: number): void {
  if ("task" in event) evolveTask(state, event, at);
  else if ("block" in event) evolveStep(state, event);
  else apply(state, event, at);
  if ("mission" in event && event.mission !== null) scheduleMoves(state, event.mission);
  if (nextMatch(state)) state.timers.set("dispatch:", AT_ONCE);
  else state.timers.clear("dispatch:");
}

function apply(state: OrchestratorState, event: MissionEvent, at: number): void {
  switch (event.type) {
    case "PlanPublished": {
      const plan = unpack(event.plan) as PlanGraph;
      if (plan.release) noteRelease(state, plan.release, true);
      return state.plans.set(event.hash, plan);
    }
    case "ReleaseNoted": {
      const release = unpack(event.release) as Release;
      noteRelease(state, release, event.inForce);
      if (event.inForce) state.published.set("current", release.id);
      return reviewHeld(state);
    }
    case "ReleaseAllowed":
      return allow(state, event);
    case "RubricNoted":
      return state.rubric.set("current", event.rubric);
    case "HostJoined": {
      const { holder, workers, release, slots, leaseMs } = event;
      const busy = state.attempts.values().filter((attempt) => attempt.holder === holder).length;
      const isNew = state.hosts.get(holder)?.release !== release;
      state.hosts.set(holder, { holder, workers, release, slots, leaseMs, busy });
      return isNew ? reviewHeld(state) : undefined;
    }
    case "HostDropped":
      state.hosts.delete(event.holder);
      for (const [id, { holder }] of state.attempts.entries()) {
        if (holder === event.holder) state.timers.set(`lease:${id}`, AT_ONCE);
      }
      return;
    case "LeasesExtended":
      for (const attempt of event.attempts) state.timers.set(`lease:${attempt}`, event.expiresAt);
      return;
    case "PauseNoted":
      return notePause(state, event);
    case "MissionIdClaimed":
      return state.claims.set(event.id, event.digest);
    case "MissionStarted":
      return start(state, event, at);
    case "ObjectiveSet":
      state.missions.edit(event.mission).objective = { version: event.version, text: event.objective };
      return;
    case "RetractionNoted":
      return noteRetraction(state, event);
    case "EvidenceJoined":
      return joinGathered(state, event);
    case "RepairDeferred":
      state.missions.edit(event.mission).needsRepair = true;
      return;
    case "TrialBegan":
      if (state.missions.get(event.mission)) state.missions.edit(event.mission).intake = null;
      return releaseHeld(state, event.mission);
    case "MessageKept":
      state.messages.set(keyOf(event.mission, event.id), messageDigest(event));
      keepInMailbox(state, event);
      return markAllChanged(state.missions.edit(event.mission));
    case "UndoRequested":
      state.missions.edit(event.mission).toUndo.shift();
      state.missions.edit(event.mission).undoing.push(event.path);
      return;
    case "UndoEnded": {
      const mission = state.missions.edit(event.mission);
      mission.undoing = mission.undoing.filter((path) => path !== event.path);
      return markAllChanged(mission);
    }
    case "BlockEnded":
      return endBlock(state, event);
    case "MissionClosing":
      Object.assign(state.missions.edit(event.mission), { closing: event.status, revisitable: event.revisitable });
      state.timers.clear(`overdue:${event.mission}`);
      return drop(state, state.missions.edit(event.mission), "");
    case "MissionEnded":
      return end(state, state.missions.must(event.mission));
    case "MissionReopened":
      reopen(state, event);
      return startClock(state, event.mission, at);
    case "MissionRewound":
      return rewind(state, event.mission);
  }
}

function end(state: OrchestratorState, mission: RunningMission): void {
  const { id, closing, revisitable } = mission;
  if (closing === "failed" || (closing === "done" && revisitable)) state.ended.set(id, mission);
  else for (const message of Object.keys(planOf(state, id).messages)) state.mailboxes.clear(keyOf(id, message));
  state.pauses.delete(pauseKey("debt", id));
  state.missions.delete(id);
}

function start(state: OrchestratorState, event: Of<MissionEvent, "MissionStarted">, at: number): void {
  const { mission: id, scope, plan, input, priority, budget } = event;
  state.started.set(id, startDigest(event));
  // biome-ignore format: grouped as in the type
  state.missions.add(id, {
    id, scope, plan, input, retries: 0, lastRetry: 0, keepsEffects: false, exceeded: null,
    hasFailedItems: false, hasEvidence: false, revisitable: false, needsRepair: false, toUndo: [], undoing: [],
    release: state.plans.must(plan).release?.id ?? UNNAMED_RELEASE, allowed: null, mixed: {},
    priority, budget, objective: null, intake: state.pauses.get(pauseKey("intake", null)) ?? null,
    tasks: [], blocks: [], changedBlocks: [], orphans: [], threads: [],
    running: 0, awaitingSlot: [], escalations: 0, retractions: 0, stopped: null, closing: null,
  });
  startClock(state, id, at);
  openBlock(state, id, "", 0, null, { ...NOTHING, value: input });
}

function startClock(state: OrchestratorState, id: string, at: number): void {
  const { budget } = state.missions.must(id);
  if (budget?.timeMs != null) state.timers.set(`overdue:${id}`, at + budget.timeMs);
}

function notePause(state: OrchestratorState, { hold, mission, paused }: Of<MissionEvent, "PauseNoted">): void {
  if (paused) return state.pauses.set(pauseKey(hold, mission), count(state, "pauses"));
  state.pauses.delete(pauseKey(hold, mission));
  releaseHeld(state, mission);
}

function releaseHeld(state: OrchestratorState, mission: string | null): void {
  const held = state.held.entries().filter(([key]) => mission === null || key.startsWith(keyOf(mission, "")));
  for (const [key] of held.sort((a, b) => a[1] - b[1])) state.timers.set(`unhold:${key}`, AT_ONCE);
}

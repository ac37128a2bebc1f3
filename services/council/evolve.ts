// How events about the policy, missions and grants change the state. Those about one proposal are in `progress.ts`.
import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { popUndoable } from "./closing.ts";
import { reopenPlaces } from "./places.ts";
import { progress } from "./progress.ts";
import { type Proposal, pauseKey, type State, taskKey } from "./state.ts";

export function evolve(state: State, event: VerdictEvent, at: number): void {
  if ("proposal" in event) return progress(state, event, at);
  switch (event.type) {
    case "RestartNoted": {
      const cutOff = reviewAll(state, ({ stage }) => stage === "facts" || stage === "votes");
      for (const { proposal } of cutOff) state.proposals.edit(proposal).stage = "stale";
      return;
    }
    case "PolicyAdopted":
      state.policies.set("current", { hash: event.hash, policy: event.policy });
      reviewAll(state, ({ parkedOn }) => parkedOn === "hours");
      return;
    case "PauseSet":
      if (event.paused)
        state.pauses.set(
          pauseKey(event.kind, event.name),
          `${event.by} paused the ${event.kind}${event.reason && `: ${event.reason}`}`,
        );
      else state.pauses.delete(pauseKey(event.kind, event.name));
      reviewAll(state, ({ stage, parkedOn }) => stage === "approved" || parkedOn === "pause");
      return;
    case "MissionNoted": {
      const { scope, input, by } = event;
      return state.missions.set(event.mission, {
        scope,
        input,
        by,
        stopped: null,
        closing: false,
        open: [],
        applied: [],
        undoable: 0,
      });
    }
    case "MissionStopped":
      return stop(state, event.mission, `${event.by} cancelled the mission${event.reason && `: ${event.reason}`}`);
    case "ClosingNoted":
      state.missions.edit(event.mission).closing = true;
      if (event.failed) stop(state, event.mission, "the mission failed");
      return state.timers.set(`clear:${event.mission}`, AT_ONCE);
    case "MissionCleared":
      while (state.missions.must(event.mission).undoable > 0) popUndoable(state, event.mission);
      return state.missions.delete(event.mission);
    case "GrantNoted":
      return noteGrant(state, event);
    case "LeasesNoted":
      for (const attempt of event.attempts) state.grants.edit(String(attempt)).expiresAt = event.expiresAt;
      return;
    case "GrantRevoked":
      state.tasks.edit(taskKey(state.grants.must(String(event.attempt)))).attempt = null;
      return state.grants.delete(String(event.attempt));
    case "TaskForgotten":
      return forgetTask(state, event);
  }
}

/** Has each chosen proposal reviewed, the oldest first. */
function reviewAll(state: State, chosen: (proposal: Proposal) => boolean): Proposal[] {
  const proposals = [...state.proposals.values()].filter(chosen).sort((a, b) => a.turn - b.turn);
  for (const { proposal } of proposals) state.timers.set(`review:${proposal}`, AT_ONCE);
  return proposals;
}

function stop(state: State, id: string, reason: string): void {
  const mission = state.missions.edit(id);
  mission.stopped ??= reason;
  for (const proposal of mission.open) state.timers.set(`review:${proposal}`, AT_ONCE);
}

function noteGrant(state: State, event: Of<VerdictEvent, "GrantNoted">): void {
  const { mission, task: path, attempt, holder, expiresAt, worker, model, input, capability } = event;
  const origin = { worker, model, input, capability };
  const task = {
    done: false,
    places: [],
    unmatched: [],
    declined: [],
    ...state.tasks.get(taskKey(event)),
    origin,
    attempt,
  };
  reopenPlaces(task);
  state.tasks.set(taskKey(event), task);
  state.grants.set(String(attempt), { mission, task: path, holder, expiresAt, lastIndex: 0 });
}

function forgetTask(state: State, event: Of<VerdictEvent, "TaskForgotten">): void {
  state.grants.delete(String(state.tasks.must(taskKey(event)).attempt));
  state.tasks.delete(taskKey(event));
  for (const id of state.missions.must(event.mission).open) {
    const { task, kind } = state.proposals.must(id);
    if (task === event.task && kind !== "action") state.timers.set(`review:${id}`, AT_ONCE);
  }
}

import { keyOf } from "../../infra/shell/table.ts";
import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import { digest } from "../../schemas/digest.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import { type Payload, unpack } from "../../schemas/events/parts.ts";
import type { PlanGraph } from "../../schemas/plan.ts";
import { dequeue, enqueue, nextMatch } from "./queues.ts";
import { pauseKey, type State, type Task, taskKey } from "./state.ts";

export function startDigest({ scope, input }: { scope: string; input: Payload }): string {
  return digest(keyOf(scope, input.text));
}

export function evolve(state: State, event: MissionEvent): void {
  apply(state, event);
  if (nextMatch(state)) state.timers.set("dispatch:", AT_ONCE);
}

function apply(state: State, event: MissionEvent): void {
  switch (event.type) {
    case "PlanPublished":
      return state.plans.set(event.hash, unpack(event.plan) as PlanGraph);
    case "HostJoined": {
      const { holder, workers, slots, leaseMs } = event;
      const busy = [...state.attempts.values()].filter((attempt) => attempt.holder === holder).length;
      return state.hosts.set(holder, { holder, workers, slots, leaseMs, busy });
    }
    case "HostDropped":
      state.hosts.delete(event.holder);
      for (const [id, { holder }] of state.attempts.entries()) {
        if (holder === event.holder) state.timers.set(`lease:${id}`, AT_ONCE);
      }
      return;
    case "MissionStarted": {
      const { mission: id, scope, plan, input } = event;
      state.started.set(id, startDigest(event));
      return state.missions.set(id, { id, scope, plan, values: [input], tasks: [], closing: null });
    }
    case "TaskOpened":
      return openTask(state, event);
    case "AttemptGranted":
      return grant(state, event);
    case "LeasesExtended":
      for (const attempt of event.attempts) state.timers.set(`lease:${attempt}`, event.expiresAt);
      return;
    case "ValueKept":
      state.tasks.edit(taskKey(event)).recorded.push({ name: event.name, value: event.value });
      return;
    case "AttemptEnded":
      return endAttempt(state, event);
    case "PauseNoted":
      if (event.paused) return state.pauses.set(pauseKey(event.mission), true);
      state.pauses.delete(pauseKey(event.mission));
      for (const [key] of [...state.held.entries()].sort((a, b) => a[1] - b[1]))
        state.timers.set(`unhold:${key}`, AT_ONCE);
      return;
    case "TaskHeld": {
      const task = state.tasks.edit(taskKey(event));
      leaveStage(state, task);
      task.stage = "held";
      return state.held.set(taskKey(event), task.turn);
    }
    case "TaskWoken":
      return wake(state, event);
    case "TaskEnded":
      return endTask(state, event);
    case "MissionClosing":
      state.missions.edit(event.mission).closing = event.status;
      return;
    case "MissionEnded":
      return state.missions.delete(event.mission);
  }
}

function openTask(state: State, event: Of<MissionEvent, "TaskOpened">): void {
  const { mission, task: path, worker, input, delegation } = event;
  state.missions.edit(mission).tasks.push(path);
  state.tasks.set(taskKey(event), {
    ...{ mission, path, worker, input, delegation },
    ...{ stage: "queued", turn: 0, previous: null, next: null, attempt: null, woken: false, awaits: [] },
    ...{ attempts: 0, failures: 0, losses: 0, lastFailure: null, recorded: [] },
  });
  enqueue(state, taskKey(event));
}

function grant(state: State, event: Of<MissionEvent, "AttemptGranted">): void {
  const task = state.tasks.edit(taskKey(event));
  leaveStage(state, task);
  Object.assign(task, { stage: "running", attempt: event.attempt, attempts: event.number, woken: false, awaits: [] });
  state.counts.set("attempts", event.attempt);
  state.attempts.set(String(event.attempt), { task: taskKey(event), holder: event.holder });
  state.hosts.edit(event.holder).busy++;
  state.timers.set(`lease:${event.attempt}`, event.expiresAt);
}

function endAttempt(state: State, event: Of<MissionEvent, "AttemptEnded">): void {
  const task = state.tasks.edit(taskKey(event));
  leaveStage(state, task);
  if (event.how === "failed") noteFailure(task, event.reason);
  if (event.how === "lost") task.losses++;
  if (event.how !== "parked") return enqueue(state, taskKey(event));
  task.stage = "parked";
  task.awaits = event.awaits;
}

function wake(state: State, event: Of<MissionEvent, "TaskWoken">): void {
  const task = state.tasks.edit(taskKey(event));
  if (event.failure !== null) noteFailure(task, event.failure);
  task.woken = true;
  if (task.stage !== "parked" && task.stage !== "held") return;
  leaveStage(state, task);
  enqueue(state, taskKey(event));
}

function endTask(state: State, event: Of<MissionEvent, "TaskEnded">): void {
  const task = state.tasks.must(taskKey(event));
  leaveStage(state, task);
  state.tasks.delete(taskKey(event));
  const mission = state.missions.edit(event.mission);
  mission.tasks = mission.tasks.filter((path) => path !== event.task);
  if (event.status === "done" && !task.delegation) mission.values.push(event.output);
}

function noteFailure(task: Task, reason: string): void {
  task.failures++;
  task.lastFailure = reason;
}

/** Gives up whatever the task's stage holds: a place in a queue, a slot and a lease, or a hold. */
function leaveStage(state: State, task: Task): void {
  if (task.stage === "queued") dequeue(state, task);
  if (task.stage === "held") state.held.delete(keyOf(task.mission, task.path));
  if (task.attempt === null) return;
  const { holder } = state.attempts.must(String(task.attempt));
  if (state.hosts.get(holder)) state.hosts.edit(holder).busy--;
  state.attempts.delete(String(task.attempt));
  state.timers.clear(`lease:${task.attempt}`);
  task.attempt = null;
}

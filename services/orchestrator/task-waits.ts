import { keyOf } from "../../infra/shell/table.ts";
import type { Of } from "../../schemas/batches.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import type { Payload } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import { CHILD_PREFIX } from "../../views/task-history.ts";
import { noteMessageTaken, rootStepOf } from "./skew.ts";
import type { OpenTask, OrchestratorDecision, OrchestratorState } from "./state.ts";
import { keyOfTask, nameOf } from "./state.ts";
import { answerParent, finish } from "./tasks.ts";

// A worker's `sleep` and `receive`. Each is answered as a child task is, so replay and parking need nothing new for them.

type KeptMessage = { message: string; payload: Payload };

const MAX_OPEN_WAITS = 1_000;

export const waitTimer = (task: OpenTask, name: string) => `wait:${keyOf(keyOfTask(task), name)}`;

export function* beginTaskWait(
  state: OrchestratorState,
  task: OpenTask,
  { name, message, forMs }: Of<WorkerEvent, "WaitRequested">,
  at: number,
): OrchestratorDecision {
  const isKnown =
    state.histories.has(keyOfTask(task), CHILD_PREFIX + name) || task.waits.some((wait) => wait.name === name);
  if (isKnown) return;
  if (task.waits.length >= MAX_OPEN_WAITS)
    return yield* finish(state, task, `too_large: a task may have ${MAX_OPEN_WAITS} waits open at once`);
  yield { type: "TaskWaiting", ...nameOf(task), name, message, until: forMs === null ? null : at + forMs };
  const payload = message !== null && state.mailboxes.at(keyOf(task.mission, message), 0)?.payload;
  if (payload) yield* endTaskWait(state, task, name, { message, payload });
}

/** A message goes to the first task that waits for it, and otherwise to the plan. */
export function* offerMessage(state: OrchestratorState, mission: string, kept: KeptMessage): OrchestratorDecision {
  for (const path of state.missions.must(mission).tasks) {
    const task = state.tasks.must(keyOf(mission, path));
    const wait = task.waits.find(({ message }) => message === kept.message);
    if (wait) return yield* endTaskWait(state, task, wait.name, kept);
  }
}

/** With no message, its time has come. */
export function* endTaskWait(
  state: OrchestratorState,
  task: OpenTask,
  name: string,
  kept?: KeptMessage,
): OrchestratorDecision {
  yield { type: "TaskWaitEnded", ...nameOf(task), name, took: kept?.message ?? null };
  yield* answerParent(state, task, name, { encoding: "json", text: kept ? `{"payload":${kept.payload.text}}` : "{}" });
}

export function evolveWait(
  state: OrchestratorState,
  task: OpenTask,
  event: Of<MissionEvent, "TaskWaiting" | "TaskWaitEnded">,
): void {
  const { name } = event;
  if (event.type === "TaskWaiting") {
    task.waits.push({ name, message: event.message });
    if (event.until !== null) state.timers.set(waitTimer(task, name), event.until);
    return;
  }
  task.waits = task.waits.filter((wait) => wait.name !== name);
  state.timers.clear(waitTimer(task, name));
  if (event.took !== null) noteMessageTaken(state, task.mission, event.took, rootStepOf(state, task));
}

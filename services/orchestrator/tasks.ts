// How a task ends: with an accepted result, or once its attempts are used up.

import { keyOf } from "../../infra/shell/table.ts";
import type { Of } from "../../schemas/batches.ts";
import { clip, originOf, type Payload } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { cancelTasks, close, NOTHING, proceed } from "./missions.ts";
import { keep } from "./recorded.ts";
import { type Decision, nameOf, type State, specOf, type Task, taskKey } from "./state.ts";

/** A lost attempt is rarely the task's fault, so it costs no retry. This stops a task that kills its process. */
const MAX_LOSSES = 20;

type ProposalEnding = Of<VerdictEvent, "ProposalFulfilled" | "ProposalRefused" | "ProposalFailed">;

export function* onProposalEnded(state: State, event: ProposalEnding): Decision {
  const task = state.tasks.get(taskKey(event));
  if (!task) return;
  if (event.kind !== "result") return yield { type: "TaskWoken", ...nameOf(task), failure: null };
  if (event.type === "ProposalFulfilled") return yield* finish(state, task, { output: event.value });
  // The worker reports a lapsed capability itself, as a loss.
  if (event.code === "capability_expired") return;
  const awaited = task.attempt === originOf(event.proposal).attempt || task.awaits.includes(event.proposal);
  if (awaited) yield* fail(state, task, clip(`the result was refused: ${event.code}: ${event.reason}`));
}

export function* fail(state: State, task: Task, reason: string): Decision {
  const failures = task.failures + 1;
  if (failures >= specOf(state, task.mission, task.worker).attempts) {
    yield* finish(state, task, {
      reason: failures === 1 ? reason : `${reason} (the last of ${failures} failed attempts)`,
    });
  } else if (task.attempt === null) {
    yield { type: "TaskWoken", ...nameOf(task), failure: reason };
  } else {
    yield { type: "AttemptEnded", ...nameOf(task), attempt: task.attempt, how: "failed", reason, awaits: [] };
  }
}

export function* lose(state: State, task: Task, attempt: number, reason: string): Decision {
  if (task.losses + 1 >= MAX_LOSSES)
    yield* finish(state, task, { reason: `${reason} (the last of ${MAX_LOSSES} lost attempts)` });
  else yield { type: "AttemptEnded", ...nameOf(task), attempt, how: "lost", reason, awaits: [] };
}

export function* finish(state: State, task: Task, ending: { output: Payload } | { reason: string }): Decision {
  const mission = state.missions.must(task.mission);
  const children = mission.tasks.filter((path) => path.startsWith(`${task.path}/`));
  yield* cancelTasks(state, mission.id, children);
  const done = "output" in ending;
  const [output, reason] = done ? [ending.output, ""] : [NOTHING, ending.reason];
  yield { type: "TaskEnded", ...nameOf(task), attempt: task.attempt, status: done ? "done" : "failed", output, reason };

  if (task.delegation) {
    const parent = state.tasks.must(keyOf(mission.id, task.delegation.parent));
    const text = done
      ? `{"output":${output.text},"status":"done"}`
      : JSON.stringify({ code: "task_failed", reason, status: "failed" });
    yield* answerParent(state, parent, task.delegation.name, { encoding: "json", text });
  } else if (done) {
    yield* proceed(state, mission);
  } else {
    yield* close(state, mission, "failed", `${task.path}: ${reason}`);
  }
}

/** A delegation's outcome reaches the parent as a recorded value, in its next attempt. */
export function* answerParent(state: State, parent: Task, name: string, outcome: Payload): Decision {
  const problem = yield* keep(parent, `delegate:${name}`, outcome);
  if (problem) yield* finish(state, parent, { reason: problem });
  else yield { type: "TaskWoken", ...nameOf(parent), failure: null };
}

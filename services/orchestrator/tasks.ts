// How a task ends: with an accepted result, or once its workers have used their attempts.

import { keyOf } from "../../infra/shell/table.ts";
import type { Of } from "../../schemas/batches.ts";
import { DEFAULT_RETRY, gaveUp, nextTryAt, retryWaitMs } from "../../schemas/definitions/retry.ts";
import { SESSION_WORKER } from "../../schemas/definitions/session.ts";
import type { AttemptEnding, MissionEvent } from "../../schemas/events/missions.ts";
import { clip, type Payload } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import { endsAttempt, RUN_AGAIN, type VerdictEvent } from "../../schemas/events/verdicts.ts";
import { originOf } from "../../schemas/ids.ts";
import { CHILD_PREFIX } from "../../views/task-history.ts";
import { cancelChildren } from "./cancelling.ts";
import { keep } from "./history.ts";
import type { ValueWithEvidence } from "./plan/evidence.ts";
import { evidenceOf, withShortEvidence } from "./plan/evidence.ts";
import { NOTHING } from "./plan/step-instance.ts";
import type { StepResult } from "./state.ts";
import {
  keyOfTask,
  nameOf,
  type OpenTask,
  type OrchestratorDecision,
  type OrchestratorState,
  specOf,
  stepOf,
  taskKey,
} from "./state.ts";

/** A lost attempt is rarely the task's fault, so it costs no retry. This stops a task that kills its process. */
const MAX_LOSSES = 20;
const MAX_REWORKS = 20;

export function* onProposalEnded(
  state: OrchestratorState,
  event: Extract<VerdictEvent, { wakes: boolean }>,
): OrchestratorDecision {
  for (const sharer of event.alsoWakes) {
    if (state.tasks.get(keyOf(event.mission, sharer)))
      yield { type: "TaskWoken", mission: event.mission, task: sharer, failure: null };
  }
  const task = state.tasks.get(taskKey(event));
  if (!task || task.worker === SESSION_WORKER) return;
  const current = task.attempt === originOf(event.proposal).attempt;
  if (event.type === "ProposalRefused" && endsAttempt(event.code)) {
    // The same worker would only loop again, and no worker has any budget left.
    const reason = clip(`${event.code}: ${event.reason}`);
    if (current) yield* event.code === "loop_detected" ? giveUp(state, task, reason) : finish(state, task, reason);
  } else if (event.kind !== "result") {
    yield { type: "TaskWoken", ...nameOf(task), failure: null };
  } else if (event.type === "ProposalFulfilled") {
    yield* finish(state, task, {
      value: event.value,
      evidence: event.evidence.length > 0 ? [event.proposal] : [],
      parts: null,
    });
  } else if (event.code === "evidence_retracted") {
    // A worker that still runs says so itself.
    if (task.awaits.includes(event.proposal)) yield { type: "TaskWoken", ...nameOf(task), failure: null };
  } else if (
    event.code !== "capability_expired" &&
    event.code !== RUN_AGAIN &&
    (current || task.awaits.includes(event.proposal))
  ) {
    // The worker reports a lapsed capability itself, as a loss.
    yield* fail(state, task, "refused", clip(`the result was refused: ${event.code}: ${event.reason}`));
  }
}

export function* fail(
  state: OrchestratorState,
  task: OpenTask,
  how: "failed" | "refused",
  reason: string,
  /** Given for code that threw. Its first retry comes at once, and each later one after a longer wait. */
  at?: number,
): OrchestratorDecision {
  const failures = task.ownFailures + 1;
  if (failures >= specOf(state, task.mission, task.worker).attempts) {
    yield* giveUp(state, task, failures === 1 ? reason : `${reason} (the last of ${failures} failed attempts)`);
  } else if (task.attempt === null) {
    yield { type: "TaskWoken", ...nameOf(task), failure: reason };
  } else {
    const waits = at !== undefined && failures > 1;
    const until = waits ? at + retryWaitMs(retryOf(state, task), failures - 2, keyOfTask(task)) : null;
    yield { ...attemptEnded(task, task.attempt, how, reason), until };
  }
}

/** The code threw `Later`. That costs no attempt, for as long as the worker's `retry` allows. */
export function* postpone(
  state: OrchestratorState,
  task: OpenTask,
  { attempt, reason, afterMs }: Of<WorkerEvent, "AttemptAbandoned">,
  at: number,
): OrchestratorDecision {
  const retry = retryOf(state, task);
  const until = nextTryAt(retry, task.postponed, at, keyOfTask(task), afterMs);
  if (until === undefined) yield* giveUp(state, task, gaveUp(retry, reason));
  else yield { ...attemptEnded(task, attempt, "later", reason), until };
}

const retryOf = (state: OrchestratorState, task: OpenTask) =>
  specOf(state, task.mission, task.worker).retry ?? DEFAULT_RETRY;

/** The present worker is through with the task. The next takes it over, if there is one and the budget allows. */
function* giveUp(state: OrchestratorState, task: OpenTask, reason: string): OrchestratorDecision {
  const worker = stepOf(state, task)?.escalate[task.escalations];
  if (worker === undefined) return yield* finish(state, task, reason);
  const { budget, escalations } = state.missions.must(task.mission);
  if (escalations >= (budget?.escalations ?? Number.POSITIVE_INFINITY)) {
    return yield* finish(state, task, `budget_exhausted: the mission allows ${escalations} escalations, and ${reason}`);
  }
  yield* cancelChildren(state, task);
  if (task.attempt !== null) yield attemptEnded(task, task.attempt, "escalated", reason);
  yield { type: "TaskEscalated", ...nameOf(task), from: task.worker, worker, reason };
}

export function* lose(state: OrchestratorState, task: OpenTask, attempt: number, reason: string): OrchestratorDecision {
  if (task.losses + 1 >= MAX_LOSSES) yield* finish(state, task, `${reason} (the last of ${MAX_LOSSES} lost attempts)`);
  else yield attemptEnded(task, attempt, "lost", reason);
}

/** The attempt relied on retracted evidence. The next thinks afresh, at no cost. If it meets the same again, the task fails. */
export function* rework(
  state: OrchestratorState,
  task: OpenTask,
  attempt: number,
  reason: string,
): OrchestratorDecision {
  if (task.reworks.includes(reason) || task.reworks.length >= MAX_REWORKS) return yield* finish(state, task, reason);
  yield* cancelChildren(state, task);
  yield attemptEnded(task, attempt, "retracted", reason);
}

/** For an attempt that does not end in a wait. */
function attemptEnded(
  task: OpenTask,
  attempt: number,
  how: AttemptEnding,
  reason: string,
): Of<MissionEvent, "AttemptEnded"> {
  return { type: "AttemptEnded", ...nameOf(task), attempt, how, reason, awaits: [], suspended: false, until: null };
}

/** `ending` is the accepted result, or why the task failed. */
export function* finish(
  state: OrchestratorState,
  task: OpenTask,
  ending: ValueWithEvidence | string,
): OrchestratorDecision {
  yield* cancelChildren(state, task);
  const done = typeof ending !== "string";
  const { value: output, evidence } = done ? ending : { ...NOTHING, evidence: task.evidence };
  const reason = done ? "" : ending;
  const status = done ? "done" : "failed";
  if (done && stepOf(state, task)?.role === "plan") yield { type: "PlanAdopted", ...nameOf(task), plan: output };
  yield { type: "TaskEnded", ...nameOf(task), attempt: task.attempt, status, output, reason, evidence };
  if (!task.delegation) return;
  const parent = state.tasks.must(keyOf(task.mission, task.delegation.parent));
  yield* answerParent(state, parent, task.delegation.name, childOutcome({ status, value: output, reason }), evidence);
}

export function childOutcome({ status, value, reason }: Pick<StepResult, "status" | "value" | "reason">): Payload {
  const text =
    status === "done"
      ? `{"output":${value.text},"status":"done"}`
      : JSON.stringify({ code: "task_failed", reason, status: "failed" });
  return { encoding: "json", text };
}

/** A delegation's outcome reaches the parent as a recorded value, in its next attempt. */
export function* answerParent(
  state: OrchestratorState,
  parent: OpenTask,
  name: string,
  outcome: Payload,
  evidence: string[] = [],
): OrchestratorDecision {
  if (evidence.some((id) => !parent.evidence.includes(id)))
    yield* withShortEvidence({
      type: "EvidenceInherited",
      ...nameOf(parent),
      evidence: evidenceOf([parent, { evidence }]),
    });
  const problem = yield* keep(state, parent, CHILD_PREFIX + name, outcome);
  if (problem) yield* finish(state, parent, problem);
  else yield { type: "TaskWoken", ...nameOf(parent), failure: null };
}

// The orchestrator's core: which input goes to which rule.

import type { Core, Input } from "../../infra/shell/core.ts";
import { keyOf } from "../../infra/shell/table.ts";
import { splitTimer } from "../../infra/shell/timers.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Of } from "../../schemas/batches.ts";
import { Release } from "../../schemas/definitions/release.ts";
import { SESSION_WORKER } from "../../schemas/definitions/session.ts";
import { type Command, isForStarter } from "../../schemas/events/commands.ts";
import { clip, type Payload, pack, unpack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import { endsAttempt, type VerdictEvent } from "../../schemas/events/verdicts.ts";
import { member } from "../../schemas/values/template.ts";
import { RECORD_PREFIX } from "../../views/task-history.ts";
import { delegate } from "./delegation.ts";
import { evolve } from "./evolve.ts";
import { keep } from "./history.ts";
import { announce, dispatch, expire, renew } from "./leases.ts";
import {
  cancelledBy,
  claimId,
  keepMessage,
  publishPlan,
  refusal,
  reviseObjective,
  startMission,
  stop,
} from "./missions.ts";
import { advance, onStepTimer } from "./plan/moves.ts";
import { done, NOTHING, runningAt, stepEnded } from "./plan/step-instance.ts";
import { endMission, repair, revisitMission } from "./retry.ts";
import { nameOf, type OrchestratorDecision, type OrchestratorState, openState } from "./state.ts";
import { beginTaskWait, endTaskWait } from "./task-waits.ts";
import { fail, finish, lose, onProposalEnded, postpone, rework } from "./tasks.ts";
import { openTurn, turnEnded } from "./turns.ts";

const reads = ["verdicts", "proposals", "commands"] as const;
type Cause = Delivery<(typeof reads)[number]>;

const INPUTS = new Set<Cause["event"]["type"]>([
  ...(["PolicyAdopted", "HaltSet", "MissionSettled", "MissionStopped", "MissionCleared"] as const),
  ...([
    "CatalogAdopted",
    "ReleaseInferred",
    "MissionReleased",
    "EvidenceRetracted",
    "RepairOrdered",
    "BlockUndone",
    "TrialOrdered",
  ] as const),
  ...([
    "HostAnnounced",
    "LeasesRenewed",
    "ValueRecorded",
    "TaskDelegated",
    "WaitRequested",
    "AttemptAbandoned",
    "TurnClosed",
  ] as const),
  ...([
    "PublishPlan",
    "ClaimMissionId",
    "StartMission",
    "OpenTurn",
    "SendMessage",
    "ReviseObjective",
    "RetryMission",
    "UndoMission",
  ] as const),
]);

export const orchestrator: Core<"missions", OrchestratorState> = {
  journal: "missions",
  version: 2,
  layout: 7,
  reads,
  open: openState,
  takes,
  decide,
  evolve,
  usesLargeValues: true,
};

function takes(delivery: Delivery): boolean {
  const { event } = delivery as Cause;
  // Only the three events that end a proposal have `wakes`.
  if ("wakes" in event)
    return (
      event.wakes || event.kind === "result" || event.kind === "undo" || ("code" in event && endsAttempt(event.code))
    );
  if (event.type === "PauseSet") return event.kind !== "action";

  return INPUTS.has(event.type);
}

function* decide(state: OrchestratorState, { at, cause, timer }: Input<"missions">): OrchestratorDecision {
  if (!cause) return yield* onTimer(state, timer ?? "", at);
  const { event, topic } = cause as Cause;
  if (topic === "commands") yield* onCommand(state, event as Command, cause as Cause, at);
  else if (topic === "proposals") yield* onWorkerEvent(state, event as WorkerEvent, cause as Cause, at);
  else yield* onVerdict(state, event as VerdictEvent);
  if ("mission" in event && event.mission !== null) yield* advance(state, event.mission, at);
}

function* onTimer(state: OrchestratorState, timer: string, at: number): OrchestratorDecision {
  const [kind, subject] = splitTimer(timer);
  if (kind === "dispatch") yield* dispatch(state, at);
  if (kind === "advance") yield* advance(state, subject, at);
  if (kind === "lease") yield* expire(state, subject);
  if (kind === "unhold") yield { type: "TaskWoken", ...nameOf(state.tasks.must(subject)), failure: null };
  if (kind === "due") yield { type: "TaskDue", ...nameOf(state.tasks.must(subject)) };
  if (kind === "wait") {
    const [mission = "", path = "", name = ""] = subject.split("\n");
    yield* endTaskWait(state, state.tasks.must(keyOf(mission, path)), name);
  }
  if (kind === "overdue") {
    const mission = state.missions.must(subject);
    yield* stop(state, subject, "failed", `budget_exhausted: the mission may take ${mission.budget?.timeMs} ms`);
  }
  if (kind === "step") {
    const [mission = "", block = "", step] = subject.split("\n");
    const instance = runningAt(state, { mission, block, step: Number(step) });
    if (instance) yield* onStepTimer(instance, at);
    yield* advance(state, mission, at);
  }
}

function* onCommand(state: OrchestratorState, command: Command, { signer }: Cause, at: number): OrchestratorDecision {
  const isOperator =
    signer.kind === "operator" ||
    (signer.kind === "starter" && isForStarter(command)) ||
    (["ReviseObjective", "RetryMission", "UndoMission"].includes(command.type) && signer.roles.includes("operator"));
  if (!isOperator) yield refusal(signer, null, "not_permitted", `only an operator's key can send ${command.type}`);
  else if (command.type === "PublishPlan") yield* publishPlan(state, command, signer);
  else if (command.type === "ClaimMissionId") yield* claimId(state, command, signer);
  else if (command.type === "StartMission") {
    const isStarted = yield* startMission(state, command, signer);
    if (isStarted && command.turn) yield* openTurn(state, command.mission, command.turn, signer, at);
  } else if (command.type === "OpenTurn") yield* openTurn(state, command.mission, command.turn, signer, at);
  else if (command.type === "RetryMission" || command.type === "UndoMission")
    yield* revisitMission(state, command, signer);
  else if (command.type === "SendMessage") yield* keepMessage(state, command, signer);
  else if (command.type === "ReviseObjective") yield* reviseObjective(state, command, signer);
}

function* onVerdict(state: OrchestratorState, event: VerdictEvent): OrchestratorDecision {
  if (event.type === "ProposalFulfilled" && event.kind === "undo")
    yield { type: "TaskUndone", mission: event.mission, task: event.task };
  if ("wakes" in event) return yield* onProposalEnded(state, event);
  switch (event.type) {
    case "PolicyAdopted":
      yield { type: "RubricNoted", rubric: event.hash };
      return yield* notePublished(state, event.catalog);
    case "CatalogAdopted":
      return yield* notePublished(state, event.catalog);
    case "ReleaseInferred":
      return yield { type: "ReleaseNoted", release: event.release, inForce: false };
    case "MissionReleased":
      return yield* allowPublished(state, event.mission);
    case "PauseSet": {
      const mission = event.kind === "mission" ? event.name : null;
      return yield { type: "PauseNoted", hold: mission === null ? "colony" : "mission", mission, paused: event.paused };
    }
    case "HaltSet": {
      const { mission, halted } = event;
      return yield { type: "PauseNoted", hold: mission === null ? "intake" : "debt", mission, paused: halted };
    }
    case "EvidenceRetracted": {
      const { mission, evidence, madeBy } = event;
      if (state.missions.get(mission) ?? state.ended.get(mission))
        yield {
          type: "RetractionNoted",
          mission,
          evidence,
          madeBy: madeBy ?? "",
          reason: clip(`evidence_retracted: ${event.by} retracted what it rested on: ${event.reason}`),
        };
      return;
    }
    case "RepairOrdered":
      return yield* repair(state, event.mission);
    case "BlockUndone":
      return yield { type: "UndoEnded", mission: event.mission, path: event.path };
    case "TrialOrdered":
      return yield { type: "TrialBegan", mission: event.mission };
    case "MissionSettled": {
      const instance = runningAt(state, event);
      if (instance) yield stepEnded(instance, done(NOTHING));
      return;
    }
    case "MissionStopped":
      if (!state.missions.get(event.mission)) return;
      return yield* stop(state, event.mission, "cancelled", cancelledBy(event.by, event.reason));
    case "MissionCleared":
      return yield* endMission(state, event.mission);
  }
}

export function* notePublished(state: OrchestratorState, catalog: Payload | null): OrchestratorDecision {
  const release = catalog && Release.safeParse(member(unpack(catalog), "release")).data;
  if (release && release.id !== state.published.get("current"))
    yield { type: "ReleaseNoted", release: pack(release), inForce: true };
}

export function* allowPublished(state: OrchestratorState, mission: string): OrchestratorDecision {
  const release = state.published.get("current");
  if (release && state.missions.get(mission)) yield { type: "ReleaseAllowed", mission, release };
}

function* onWorkerEvent(state: OrchestratorState, event: WorkerEvent, cause: Cause, at: number): OrchestratorDecision {
  if (event.type === "HostAnnounced") yield* announce(state, cause.writer, event);
  if (event.type === "LeasesRenewed") yield* renew(state, cause.writer, event.attempts, at);
  if (
    event.type === "ValueRecorded" ||
    event.type === "TaskDelegated" ||
    event.type === "WaitRequested" ||
    event.type === "TurnClosed" ||
    event.type === "AttemptAbandoned"
  ) {
    yield* onAttemptEvent(state, event, cause, at);
  }
}

function* onAttemptEvent(
  state: OrchestratorState,
  event: Of<WorkerEvent, "ValueRecorded" | "TaskDelegated" | "WaitRequested" | "TurnClosed" | "AttemptAbandoned">,
  { signer, writer }: Cause,
  at: number,
): OrchestratorDecision {
  const attempt = state.attempts.get(String(event.attempt));
  if (!attempt) return;
  const task = state.tasks.must(attempt.task);
  if (attempt.holder !== writer || task.mission !== event.mission) {
    const reason = `attempt ${event.attempt} was granted to another holder or mission`;
    return yield refusal(signer, task.mission, "capability_forged", reason);
  }
  // A turn's holder can only close it, and no other holder can close its task.
  if (task.worker === SESSION_WORKER) return event.type === "TurnClosed" ? yield turnEnded(task) : undefined;
  if (event.type === "TurnClosed") return;
  if (event.type === "TaskDelegated") return yield* delegate(state, task, event, signer);
  if (event.type === "WaitRequested") return yield* beginTaskWait(state, task, event, at);
  if (event.type === "ValueRecorded") {
    const problem = yield* keep(state, task, RECORD_PREFIX + event.name, event.value);
    if (problem) yield* finish(state, task, problem);
    return;
  }
  const { how, reason, awaits } = event;
  if (how === "failed") return yield* fail(state, task, how, reason, at);
  if (how === "later") return yield* postpone(state, task, event, at);
  if (how === "retracted") return yield* rework(state, task, event.attempt, reason);
  if (how === "refused") return yield* finish(state, task, reason);
  if (how === "lost") return yield* lose(state, task, event.attempt, reason);
  if (how === "held" && !task.skew) return yield* fail(state, task, "failed", reason);
  const suspended = how === "suspended";
  yield {
    type: "AttemptEnded",
    ...nameOf(task),
    attempt: event.attempt,
    how: how === "held" ? how : "parked",
    reason,
    awaits,
    suspended,
    until: null,
  };
  if (task.stage === "parked" && (task.woken || how === "evicted"))
    yield { type: "TaskWoken", ...nameOf(task), failure: null };
}

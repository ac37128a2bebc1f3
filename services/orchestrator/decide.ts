// The orchestrator's core: which input goes to which rule.
import type { Core, Input } from "../../infra/shell/core.ts";
import { splitTimer } from "../../infra/shell/timers.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Of } from "../../schemas/batches.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import { delegate } from "./delegation.ts";
import { evolve } from "./evolve.ts";
import { announce, dispatch, expire, renew } from "./leases.ts";
import { close, publishPlan, refusal, startMission } from "./missions.ts";
import { keep } from "./recorded.ts";
import { type Decision, nameOf, openState, type State } from "./state.ts";
import { fail, finish, lose, onProposalEnded } from "./tasks.ts";

const reads = ["verdicts", "proposals", "commands"] as const;
type Cause = Delivery<(typeof reads)[number]>;

export const orchestrator: Core<"missions", State> = {
  journal: "missions",
  version: 1,
  reads,
  open: openState,
  takes,
  decide,
  evolve,
};

function takes(delivery: Delivery): boolean {
  const { event } = delivery as Cause;
  switch (event.type) {
    case "ProposalFulfilled":
    case "ProposalRefused":
    case "ProposalFailed":
      return event.wakes || event.kind === "result";
    case "PauseSet":
      return event.kind !== "action";
    case "PublishPlan":
    case "StartMission":
    case "MissionStopped":
    case "MissionCleared":
      return true;
    default:
      return delivery.topic === "proposals" && event.type !== "Proposed";
  }
}

function* decide(state: State, { at, cause, timer }: Input<"missions">): Decision {
  if (cause) return yield* onEvent(state, cause as Cause, at);
  const [kind, subject] = splitTimer(timer ?? "");
  if (kind === "dispatch") yield* dispatch(state, at);
  if (kind === "lease") yield* expire(state, subject);
  if (kind === "unhold" && state.held.get(subject))
    yield { type: "TaskWoken", ...nameOf(state.tasks.must(subject)), failure: null };
}

function* onEvent(state: State, cause: Cause, at: number): Decision {
  const { event, signer, writer } = cause;
  if (cause.topic === "commands" && signer.kind !== "operator") {
    return yield refusal(signer, null, "not_permitted", "only an operator's key can publish a plan or start a mission");
  }
  switch (event.type) {
    case "PublishPlan":
      return yield* publishPlan(state, event, signer);
    case "StartMission":
      return yield* startMission(state, event, signer);
    case "HostAnnounced":
      return yield* announce(state, writer, event);
    case "LeasesRenewed":
      return yield* renew(state, writer, event.attempts, at);
    case "ValueRecorded":
    case "TaskDelegated":
    case "AttemptAbandoned":
      return yield* onAttemptEvent(state, event, cause);
    case "ProposalFulfilled":
    case "ProposalRefused":
    case "ProposalFailed":
      return yield* onProposalEnded(state, event);
    case "PauseSet":
      return yield { type: "PauseNoted", mission: event.kind === "mission" ? event.name : null, paused: event.paused };
    case "MissionStopped":
      return yield* close(
        state,
        state.missions.must(event.mission),
        "cancelled",
        `cancelled by ${event.by}${event.reason && `: ${event.reason}`}`,
      );
    case "MissionCleared":
      return yield {
        type: "MissionEnded",
        mission: event.mission,
        status: state.missions.must(event.mission).closing ?? "failed",
      };
  }
}

function* onAttemptEvent(
  state: State,
  event: Of<WorkerEvent, "ValueRecorded" | "TaskDelegated" | "AttemptAbandoned">,
  { signer, writer }: Cause,
): Decision {
  const attempt = state.attempts.get(String(event.attempt));
  if (!attempt) return;
  const task = state.tasks.must(attempt.task);
  if (attempt.holder !== writer || task.mission !== event.mission) {
    return yield refusal(
      signer,
      task.mission,
      "capability_forged",
      `attempt ${event.attempt} was granted to another holder or mission`,
    );
  }
  if (event.type === "TaskDelegated") return yield* delegate(state, task, event, signer);
  if (event.type === "ValueRecorded") {
    const problem = yield* keep(task, `record:${event.name}`, event.value);
    if (problem) yield* finish(state, task, { reason: problem });
    return;
  }
  const { how, reason, awaits } = event;
  if (how === "failed") return yield* fail(state, task, reason);
  if (how === "lost") return yield* lose(state, task, event.attempt, reason);
  yield { type: "AttemptEnded", ...nameOf(task), attempt: event.attempt, how, reason, awaits };
  if (task.woken) yield { type: "TaskWoken", ...nameOf(task), failure: null };
}

// What comes to a mission from outside: its plan, its start, messages, a new objective, and an order to stop.

import type { Identity } from "../../infra/keys/keyring.ts";
import { keyOf } from "../../infra/shell/table.ts";
import type { Of } from "../../schemas/batches.ts";
import { MAX_OBJECTIVE_BYTES, Objective, PlanGraph } from "../../schemas/definitions/plan.ts";
import type { Command } from "../../schemas/events/commands.ts";
import { startDigest } from "../../schemas/events/commands.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import { type Payload, pack, unpack } from "../../schemas/events/parts.ts";
import { digest } from "../../schemas/values/digest.ts";
import { blockEnded, missionClosing } from "./plan/blocks.ts";
import { failure } from "./plan/step-instance.ts";
import { offPlan } from "./skew.ts";
import { type OrchestratorDecision, type OrchestratorState, planOf } from "./state.ts";
import { offerMessage } from "./task-waits.ts";

/** Of one kind, so that none is refused for the sake of others that the plan is not waiting for. */
const MAX_UNREAD = 100_000;

export function refusal(signer: Identity, mission: string | null, code: string, reason: string): MissionEvent {
  return { type: "InputRefused", mission, signer: signer.principal, code, reason };
}

export function* publishPlan(
  state: OrchestratorState,
  { plan }: Of<Command, "PublishPlan">,
  signer: Identity,
): OrchestratorDecision {
  const hash = digest(plan.text);
  if (state.plans.get(hash)) return;
  if (PlanGraph.safeParse(unpack(plan)).success) yield { type: "PlanPublished", hash, plan };
  else yield refusal(signer, null, "invalid_plan", "the plan is not well formed");
}

/** Missions live in the partition of their scope. So that an id is one mission in all, it is first claimed in its own. */
export function* claimId(
  state: OrchestratorState,
  { id, digest: asked }: Of<Command, "ClaimMissionId">,
  signer: Identity,
): OrchestratorDecision {
  const earlier = state.started.get(id) ?? state.claims.get(id);
  if (earlier === undefined) yield { type: "MissionIdClaimed", id, digest: asked };
  else if (earlier !== asked)
    yield refusal(signer, null, "id_taken", `mission ${id} was already started with other input`);
}

/** Returns whether the mission exists as it was asked for. */
export function* startMission(
  state: OrchestratorState,
  command: Of<Command, "StartMission">,
  signer: Identity,
): Generator<MissionEvent, boolean> {
  const { mission, scope, plan, input, by, priority } = command;
  function* refuse(code: string, reason: string, about: string | null = mission) {
    yield refusal(signer, about, code, reason);
    return false;
  }
  const asked = startDigest(command);
  const earlier = state.started.get(mission);
  if (earlier === asked) return true;
  if ((earlier ?? state.claims.get(mission) ?? asked) !== asked)
    return yield* refuse("id_taken", `mission ${mission} was already started with other input`);
  if (/\p{Cc}/u.test(mission + scope))
    return yield* refuse("invalid_id", "an id or scope holds a control character", null);
  const graph = state.plans.get(plan);
  if (!graph) return yield* refuse("unknown_plan", `no plan is published as ${plan}`);
  const objective = command.objective ?? (graph.objective && pack(graph.objective));
  const flaw = objective && flawIn(objective, graph);
  if (flaw) return yield* refuse("invalid_objective", flaw);
  yield { type: "MissionStarted", mission, scope, plan, input, by, priority, budget: command.budget ?? graph.budget };
  if (objective) yield { type: "ObjectiveSet", mission, version: 1, objective, by };
  return true;
}

const checkOf = ({ steps }: PlanGraph) => steps.findIndex((step) => step.kind === "run" && step.role === "check");

function flawIn(text: Payload, graph: PlanGraph): string | undefined {
  const objective = Objective.safeParse(unpack(text)).data;
  if (!objective || Buffer.byteLength(text.text) > MAX_OBJECTIVE_BYTES)
    return `an objective needs a goal, and takes up to ${MAX_OBJECTIVE_BYTES} bytes`;
  if (objective.criteria.length > 0 && checkOf(graph) < 0)
    return "it has completion criteria, but the plan has no check";
  return undefined;
}

export function* reviseObjective(
  state: OrchestratorState,
  command: Of<Command, "ReviseObjective">,
  signer: Identity,
): OrchestratorDecision {
  const { mission: id, objective } = command;
  const root = state.blocks.get(keyOf(id, ""));
  if (!root) return yield refusal(signer, id, "not_running", `mission ${id} has ended, is stopping, or never was`);
  const graph = planOf(state, id);
  const checking = root.tasks[checkOf(graph)] ?? root.outputs[checkOf(graph)];
  const flaw = checking ? "its final check has begun" : flawIn(objective, graph);
  if (flaw) return yield refusal(signer, id, "invalid_objective", flaw);
  const version = (state.missions.must(id).objective?.version ?? 0) + 1;
  const by = signer.kind === "person" ? signer.principal : command.by.name;
  yield { type: "ObjectiveSet", mission: id, version, objective, by };
}

export function* keepMessage(
  state: OrchestratorState,
  command: Of<Command, "SendMessage">,
  signer: Identity,
): OrchestratorDecision {
  const { mission, message, id, payload } = command;
  const refuse = (code: string, reason: string) => refusal(signer, mission, code, reason);
  const earlier = state.messages.get(keyOf(mission, id));
  if (earlier === messageDigest(command)) return;
  if (earlier) return yield refuse("id_taken", `message ${id} was already sent with other content`);
  if (!state.blocks.get(keyOf(mission, "")))
    return yield refuse("not_running", `mission ${mission} has ended, is stopping, or never was`);
  if (!Object.hasOwn(planOf(state, mission).messages, message))
    return yield refuse("unknown_message", `its plan never waits for ${message}`);
  if (state.mailboxes.length(keyOf(mission, message)) >= MAX_UNREAD)
    return yield refuse("too_large", `it already holds ${MAX_UNREAD} unread messages ${message}`);
  const changed = offPlan(state, mission, command.versions);
  yield { type: "MessageKept", mission, message, id, payload, changed };
  yield* offerMessage(state, mission, { message, payload });
}

/** A mission that is already closing can still be cancelled, until the council has cleared it. */
export function* stop(
  state: OrchestratorState,
  id: string,
  status: "failed" | "cancelled",
  reason: string,
): OrchestratorDecision {
  const { closing, stopped } = state.missions.must(id);
  const result = { ...failure(reason), status };
  if (closing) yield missionClosing(state, id, result);
  else if (!stopped) yield blockEnded(state, state.blocks.must(keyOf(id, "")), result);
}

export const cancelledBy = (by: string, reason: string) => `cancelled by ${by}${reason && `: ${reason}`}`;

export function messageDigest({ message, payload }: { message: string; payload: Payload }): string {
  return digest(keyOf(message, payload.text));
}

// The door: a proposal gets in only from the holder of a live grant that covers it, and with a valid value.
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Of } from "../../schemas/batches.ts";
import { proposalId } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import type { CouncilObservation } from "../../schemas/events/verdicts.ts";
import { type Asked, fulfilled, refused, turnedAway } from "./endings.ts";
import { effectKey, matchEarlier } from "./places.ts";
import { inForce } from "./policies.ts";
import { advance } from "./rounds.ts";
import { type Decision, type Grant, type State, type Task, taskKey } from "./state.ts";

type Proposed = Of<WorkerEvent, "Proposed">;

export function* admit(
  state: State,
  event: Proposed,
  from: Delivery,
  observed: CouncilObservation | null,
  at: number,
): Decision {
  const { mission, attempt, index, kind, name, version, value, label } = event;
  const grant = state.grants.get(String(attempt));
  const what = `${kind} ${name} was proposed under attempt ${attempt}`;
  if (!grant)
    return yield turnedAway(from.signer, mission, "capability_revoked", `${what}, which has ended or never was`);
  if (grant.holder !== from.writer || grant.mission !== mission) {
    return yield turnedAway(
      from.signer,
      grant.mission,
      "capability_forged",
      `${what}, which is another holder's or mission's`,
    );
  }
  if (index <= grant.lastIndex) return;

  const task = state.tasks.must(taskKey(grant));
  const proposal = proposalId(state.partition, attempt, index);
  const asked: Asked = { mission, proposal, task: grant.task, kind, name, value, wasParked: false };
  const objection = outsideCapability(state, event, grant, task, at) ?? invalid(event, observed);
  if (objection) return yield refused(state, asked, objection);
  if (kind === "result" && !inForce(state)?.gates.result(name)) return yield fulfilled(state, asked, value);
  const settled = kind === "action" && matchEarlier(state, task, asked, label);
  if (settled) return yield settled;

  const place = kind === "action" ? task.places.length + 1 : null;
  const key = place === null ? "" : effectKey(state, grant, place);
  const proposer = from.signer.principal;
  yield {
    type: "ProposalAdmitted",
    mission,
    proposal,
    task: grant.task,
    kind,
    name,
    version,
    value,
    proposer,
    key,
    place,
    label,
    replaces: null,
  };
  yield* advance(state, state.proposals.must(proposal), at);
}

function outsideCapability(state: State, { kind, name }: Proposed, grant: Grant, task: Task, at: number) {
  const { worker, capability } = task.origin;
  const { stopped } = state.missions.must(grant.mission);
  if (stopped !== null) return { code: "mission_stopped", reason: stopped };
  if (task.done) return { code: "capability_revoked", reason: "the task already has its result" };
  if (at > grant.expiresAt) return { code: "capability_expired", reason: "the attempt's lease had run out" };
  const allowed = { action: capability.actions, read: capability.facts, result: [worker], undo: [] as string[] }[kind];
  if (allowed.includes(name)) return undefined;
  const verb = { action: "propose", read: "read", result: "give the result of", undo: "undo" }[kind];
  return {
    code: "not_permitted",
    reason: `${worker} may not ${verb} ${name} in this task; it may ${verb} ${allowed.join(", ") || "nothing"}`,
  };
}

function invalid({ kind, problem }: Proposed, observed: CouncilObservation | null) {
  if (problem !== null) return { code: kind === "result" ? "invalid_output" : "invalid_input", reason: problem };
  return observed?.type === "ValueRejected" ? observed : undefined;
}

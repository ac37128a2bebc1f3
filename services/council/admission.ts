// The door: a proposal gets in only from the holder of a live grant that covers it, and with a valid value.

import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Of } from "../../schemas/batches.ts";
import { pack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import type { CouncilObservation } from "../../schemas/events/verdicts.ts";
import { proposalId } from "../../schemas/ids.ts";
import { ONE_CALL, overBudget, reserveSpend } from "./budgets.ts";
import { admitClaim, admitDispute } from "./claims.ts";
import { effectKey } from "./effects.ts";
import { type AskedProposal, fulfilled, inputRefused, refused, restsOn } from "./endings.ts";
import { unsoundEvidence } from "./evidence.ts";
import { admitAndJudge } from "./judging.ts";
import { looping } from "./loops.ts";
import { contractIn, inForce } from "./policies.ts";
import { answerFromEarlier, matchOrReturn } from "./repeats.ts";
import { settleDiffering } from "./rework.ts";
import { matchInSession } from "./sessions.ts";
import { type CouncilDecision, type CouncilGrant, type CouncilState, type CouncilTask, taskKey } from "./state.ts";
import { OTHER_CONTRACT } from "./validation.ts";

type ProposedEvent = Of<WorkerEvent, "Proposed">;

export function* admit(
  state: CouncilState,
  event: ProposedEvent,
  from: Delivery,
  observed: CouncilObservation | null,
  at: number,
): CouncilDecision {
  const { mission, attempt, index, kind, name, version, value, label, evidence: cites } = event;
  const grant = state.grants.get(String(attempt));
  if (grant?.holder !== from.writer || grant.mission !== mission) return yield unheld(event, grant, from);
  if (index <= grant.lastIndex) return;

  const task = state.tasks.must(taskKey(grant));
  const proposal = proposalId(state.partition, attempt, index);
  const evidence = restsOn(kind, cites, task.origin, task.claims);
  const asked: AskedProposal = {
    mission,
    proposal,
    task: grant.task,
    kind,
    name,
    value,
    wasParked: false,
    evidence,
    sharers: [],
  };
  const outside = outsideCapability(state, event, grant, task, at);
  if (outside) return yield refused(state, asked, outside);
  if (kind === "action" && event.onlyRepeat) {
    if (!task.origin.turn) return yield matchOrReturn(state, task, asked, event);
    const none = { type: "ProposalReturned", mission, proposal, task: grant.task, earlier: pack([]) } as const;
    return yield matchInSession(state, task, asked, event) ?? none;
  }
  const objection = invalid(event, observed);
  if (objection) return yield refused(state, asked, objection);
  if (kind === "spend") return yield* reserveSpend(state, asked, at);
  if (kind === "claim") return yield* admitClaim(state, asked, event, from.signer.principal, at);
  if (kind === "dispute") return yield* admitDispute(state, asked, event, from.signer.principal, at);
  if (kind === "action" && task.origin.turn) {
    const answer = matchInSession(state, task, asked, event);
    if (answer) return yield answer;
  } else if (kind === "action" && (yield* answerFromEarlier(state, task, asked, event, at))) return;

  const isCall = kind === "action" || kind === "read";
  const excess = isCall ? (looping(state, task, asked) ?? overBudget(state, asked, ONE_CALL)) : undefined;
  const refusal = excess ?? unsoundEvidence(state, asked);
  if (refusal) return yield refused(state, asked, refusal);

  if (kind === "result" && (yield* settleDiffering(state, task, asked))) return;
  const misfit = observed?.type === "ValueRejected" ? observed.reason : null;
  const gated = kind === "result" && (misfit ?? inForce(state)?.gates.result(name) ?? state.halts.get(mission));
  if (!isCall && !gated) return yield fulfilled(state, asked, value);

  const place = kind === "action" ? task.effects + 1 : null;
  const key = place === null ? "" : effectKey(state, grant, place);
  const { contract, fieldTypes } = checkedWith(state, event);
  // Spelled out, since this is made for every effect, and spreading several objects into one is slow.
  // biome-ignore format: grouped as in the event
  yield* admitAndJudge(state, {
    mission, proposal, task: grant.task, kind, name, version, value, cites, proposer: from.signer.principal,
    key, place, label, contract, fieldTypes, given: event.given, misfit,
    about: null, disputes: null, fingerprint: "", question: null, why: "",
  }, at);
}

function unheld(
  { mission, attempt, kind, name }: ProposedEvent,
  grant: CouncilGrant | undefined,
  { signer }: Delivery,
) {
  const what = `${kind} ${name} was proposed under attempt ${attempt}`;
  if (!grant) return inputRefused(signer, mission, "capability_revoked", `${what}, which has ended or never was`);
  return inputRefused(signer, grant.mission, "capability_forged", `${what}, which is another holder's or mission's`);
}

function outsideCapability(
  state: CouncilState,
  { kind, name }: ProposedEvent,
  grant: CouncilGrant,
  task: CouncilTask,
  at: number,
) {
  const { worker, capability } = task.origin;
  const { stopped } = state.missions.must(grant.mission);
  if (stopped !== null) return { code: "mission_stopped", reason: stopped };
  if (task.done) return { code: "capability_revoked", reason: "the task already has its result" };
  if (at > grant.expiresAt) return { code: "capability_expired", reason: "the attempt's lease had run out" };
  if (kind === "spend" || kind === "claim" || kind === "dispute" || kind === "artifact" || kind === "join")
    return undefined;
  const allowed = { action: capability.actions, read: capability.facts, result: [worker], undo: [] as string[] }[kind];
  if (allowed.includes(name)) return undefined;
  const verb = { action: "propose", read: "read", result: "give the result of", undo: "undo" }[kind];
  const reason = `${worker} may not ${verb} ${name} in this task; it may ${verb} ${allowed.join(", ") || "nothing"}`;
  return { code: "not_permitted", reason };
}

function invalid({ kind, problem }: ProposedEvent, observed: CouncilObservation | null) {
  if (problem !== null) return { code: kind === "result" ? "invalid_output" : "invalid_input", reason: problem };
  return observed?.type === "ValueRejected" && observed.code !== OTHER_CONTRACT ? observed : undefined;
}

/** Logged only during a deploy, when the proposer's schema is not the catalog's. */
function checkedWith(state: CouncilState, event: ProposedEvent) {
  const { contract, fieldTypes } = event;
  return contract === contractIn(inForce(state), event) ? { contract: "", fieldTypes: "" } : { contract, fieldTypes };
}

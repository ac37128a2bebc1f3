// How each event about one proposal changes the state.

import { AT_ONCE } from "../../infra/shell/timers.ts";
import { fieldTypesOf } from "../../policy/field-types.ts";
import type { Of } from "../../schemas/batches.ts";
import { requestedConsent } from "../../schemas/consent.ts";
import type { VerdictEvent, Wait } from "../../schemas/events/verdicts.ts";
import { originOf } from "../../schemas/ids.ts";
import { noteApplied } from "./applied.ts";
import { charge, chargeVote, ONE_CALL } from "./budgets.ts";
import { reserve, spend } from "./caps.ts";
import { noteChangeAdmitted, noteRequestLeft } from "./changes.ts";
import { noteClaimAdmitted, noteClaimEnded, noteOwnClaim } from "./claims.ts";
import { watchSettling } from "./closing.ts";
import { addEffect, endEffect, hashesOf, noteMatch, predecessorsOf } from "./effects.ts";
import { restsOn } from "./endings.ts";
import { noteEvidence } from "./evidence.ts";
import { alertSuccessors, joinQueues, leaveQueues } from "./locks.ts";
import { noteCall } from "./loops.ts";
import { noteReworked } from "./memory.ts";
import { actionIn, contractIn, inForce, policyHash } from "./policies.ts";
import { freeCalls, joinQueue, leaveQueue, takeCalls } from "./queues.ts";
import { noteDiffering } from "./rework.ts";
import {
  type CouncilState,
  count,
  isApproved,
  type Proposal,
  type ProposalEndEvent,
  type ProposalEvent,
  taskKey,
} from "./state.ts";
import { noteResultForTrials } from "./trials.ts";
import { continueRollbacks, noteUndoable, noteUndoEnded, noteUndoProposed } from "./undoing.ts";
import { noteRefounded } from "./unfounded.ts";

export function evolveProposal(state: CouncilState, event: ProposalEvent, at: number): void {
  if ("task" in event) noteIndex(state, event.proposal);
  if (event.type === "ProposalAdmitted") return open(state, event);
  if (event.type === "ProposalMatched" && event.refounds) noteRefounded(state, event);
  if (event.type === "ProposalMatched" && state.evidence.get(event.earlier)?.kind === "claim")
    noteOwnClaim(state, event, event.earlier);
  if (event.type === "ProposalRefused") noteDiffering(state, event);
  if (event.type === "ProposalMatched") return noteMatch(state, event);
  if ("wakes" in event) return end(state, event, at);
  if (event.type === "VoteNoted") chargeVote(state, event, at);
  // A vote may come after the end.
  if (state.proposals.get(event.proposal)) update(state, state.proposals.edit(event.proposal), event, at);
}

/** A proposal that is delivered again has an index that its grant has already seen. */
export function noteIndex(state: CouncilState, proposal: string): void {
  const { attempt, index } = originOf(proposal);
  const grant = state.grants.get(String(attempt));
  if (grant && index > grant.lastIndex) state.grants.edit(String(attempt)).lastIndex = index;
}

function open(state: CouncilState, event: Of<VerdictEvent, "ProposalAdmitted">): void {
  const { mission, proposal, task, kind, name, version, value, proposer, key, place, replaces, cites } = event;
  const undone = kind === "undo" ? noteUndoProposed(state, mission, proposal) : undefined;
  if (kind === "claim") noteClaimAdmitted(state, event);
  const redoes = kind === "action" ? (predecessorsOf(state, event, name, hashesOf(event))[0]?.key ?? null) : null;
  const { origin } =
    undone?.effect ?? (replaces === null ? state.tasks.must(taskKey(event)) : state.proposals.must(replaces));
  const action = kind === "action" ? actionIn(inForce(state), name) : undefined;
  const { given, misfit, about, disputes, fingerprint, question } = event;
  const contract = event.contract || (contractIn(inForce(state), event) ?? "");
  const typed = action?.version === version ? fieldTypesOf(action.input, value) : "";
  const fieldTypes = undone ? (undone.effect.asProposed ? "" : undone.effect.fieldTypes) : event.fieldTypes || typed;
  // biome-ignore format: grouped as in the type
  state.proposals.set(proposal, {
    mission, proposal, task, kind, name, version, value, proposer, key, place, cites, about, disputes, fingerprint, question,
    turn: count(state, "turns"), origin, evidence: disputes === null ? restsOn(kind, cites, origin, state.tasks.get(taskKey(event))?.claims) : [], fieldTypes,
    contract: undone?.effect.contract ?? contract, given, misfit, asProposed: null, released: false, abandoned: false, undoes: undone?.receipt ?? null,
    waitsFor: null, wasParked: false,
    policy: null, locks: [], facts: null, factsSince: null,
    request: 0, charges: [], panel: null, votes: [], consents: [], change: null, changes: 0, replacing: null,
    sharers: [], relocks: 0, unsent: 0, calls: [], turnIn: null, postponed: null, redoes,
  });
  state.missions.edit(mission).open.push(proposal);
  if (replaces !== null) return noteChangeAdmitted(state, event);
  addEffect(state, event);
  if (kind !== "action" && kind !== "read") return;
  charge(state, event, ONE_CALL);
  noteCall(state.tasks.edit(taskKey(event)), event);
}

function update(state: CouncilState, proposal: Proposal, event: ProposalEvent, at: number): void {
  const deadline = `deadline:${proposal.proposal}`;
  const policy = policyHash(state) ?? null;
  const { waitsFor } = proposal;
  const withheld = waitsFor !== null && "withheld" in waitsFor && waitsFor.withheld;
  switch (event.type) {
    case "LocksRequested":
      // Facts that only served to name the locks are fetched again once those are held.
      Object.assign(proposal, { policy, facts: null, factsSince: null });
      freeCalls(state, proposal);
      return joinQueues(state, proposal, event.locks);
    case "FactsRequested":
      Object.assign(proposal, { policy, request: event.request });
      proposal.waitsFor = {
        on: "facts",
        names: event.facts.map(({ name }) => name),
        facts: [...new Set(event.facts.map(({ fact }) => fact))],
      };
      takeCalls(state, proposal, at);
      proposal.factsSince ??= state.counts.get("applied") ?? 0;
      return state.timers.set(deadline, event.deadline);
    case "FactsNoted":
      Object.assign(proposal, { waitsFor: null, facts: event.facts });
      return state.timers.clear(deadline);
    case "ProposalQueued":
      endRound(state, proposal);
      return joinQueue(state, proposal, event.queue);
    case "MigrationRequested":
      endRound(state, proposal);
      proposal.waitsFor = { on: "migration" };
      return;
    case "ProposalMigrated": {
      const { version, value } = event;
      const original = proposal.asProposed ?? { version: proposal.version, value: proposal.value };
      const isUndone = proposal.asProposed?.version === version && original.value.text === value.text;
      Object.assign(proposal, { version, value, asProposed: isUndone ? null : original, votes: [] });
      return endRound(state, proposal);
    }
    case "CapsReserved":
      return reserve(state, proposal, event.charges);
    case "VotesRequested":
      proposal.panel = event.panel;
      if (event.deadline === null) return;
      endRound(state, proposal);
      proposal.waitsFor = { on: "votes" };
      return state.timers.set(deadline, event.deadline);
    case "VoteNoted": {
      const { verifier, opinion, reason, model, afterMs } = event;
      if (!proposal.votes.some((vote) => vote.verifier === verifier))
        proposal.votes.push({ verifier, opinion, reason, model, afterMs });
      return;
    }
    case "ConsentRequested": {
      const earlier = proposal.consents.find(({ confirmer }) => confirmer === event.confirmer);
      const others = proposal.consents.filter((consent) => consent !== earlier);
      proposal.consents = [...others, requestedConsent(event, earlier?.approvers ?? [])];
      return;
    }
    case "ConsentGiven": {
      const consent = proposal.consents.at(-1);
      if (!consent) throw new Error(`Broken invariant: ${proposal.proposal} asked for no consent`);
      consent.approvers = consent.approvers.filter(({ name }) => name !== event.by);
      consent.approvers.push({ name: event.by, roles: event.roles });
      return;
    }
    case "ProposalParked": {
      const { on } = event;
      proposal.wasParked = true;
      if (on === "queue") return;
      notePostponement(proposal, on, at);
      freeCalls(state, proposal);
      // An unknown effect keeps its locks, and whoever waits for a lock keeps its turn.
      if (on === "unknown" || on === "lock") alertSuccessors(state, proposal);
      else if (on === "target") leaveQueues(state, proposal);
      else endRound(state, proposal);
      proposal.waitsFor = on === "unknown" || on === "target" ? { on, withheld } : { on };
      if (event.until !== null) state.timers.set(deadline, event.until);
      return;
    }
    case "ProposalResumed":
      noteRequestLeft(state, proposal);
      if (waitsFor?.on === "queue") proposal.turnIn = waitsFor.queue;
      if (event.why === "unsent") proposal.unsent++;
      if (event.why === "locks") proposal.relocks++;
      if (event.why !== "unblocked") return endRound(state, proposal);
      alertSuccessors(state, proposal);
      proposal.waitsFor = isApproved(proposal) ? { on: "executor", withheld } : null;
      return;
    case "ProposalApproved":
      takeCalls(state, proposal, at);
      freeCalls(state, proposal, "fact:");
      Object.assign(proposal, { policy: event.policy, facts: null });
      proposal.waitsFor = { on: "executor", withheld: false };
      return;
    case "ApprovalWithheld":
      if (waitsFor && "withheld" in waitsFor) waitsFor.withheld = event.withheld;
  }
}

/** A wait for a person, the hours or a pause ends an outage, and the next has its whole time again. */
function notePostponement(proposal: Proposal, on: Wait, at: number): void {
  if (on === "lock") return;
  const { since = at, times = 0 } = proposal.postponed ?? {};
  proposal.postponed = on === "retry" ? { since, times: times + 1 } : null;
  if (on === "retry") proposal.votes = proposal.votes.filter(({ opinion }) => opinion !== "unavailable");
}

function endRound(state: CouncilState, proposal: Proposal): void {
  leaveQueue(state, proposal);
  freeCalls(state, proposal);
  leaveQueues(state, proposal);
  Object.assign(proposal, { waitsFor: null, policy: null, facts: null, factsSince: null });
  state.timers.clear(`deadline:${proposal.proposal}`);
}

function end(state: CouncilState, event: ProposalEndEvent, at: number): void {
  const fulfilled = event.type === "ProposalFulfilled";
  if (fulfilled && event.kind === "result") state.tasks.edit(taskKey(event)).done = true;
  const proposal = state.proposals.get(event.proposal);
  if (fulfilled) noteEvidence(state, event, proposal);
  if (fulfilled && event.kind === "result") noteResultForTrials(state, event);
  if (fulfilled && event.kind === "result") noteReworked(state, event.mission, event);
  if (!proposal) return;
  if (fulfilled) spend(state, proposal, at);
  const { charges } = proposal;
  reserve(state, proposal, []);
  endRound(state, proposal);
  noteRequestLeft(state, proposal, event.type === "ProposalRefused" && event.code === "changed");
  endEffect(state, proposal, event);
  if (event.kind === "undo") noteUndoEnded(state, event);
  if (event.kind === "claim") noteClaimEnded(state, proposal, event);
  if (fulfilled && event.kind === "action") {
    noteApplied(state, proposal, event.value);
    if (actionIn(inForce(state), proposal.name)?.reversibility === "compensable")
      noteUndoable(state, { ...proposal, charges }, event.value, at);
  }
  state.proposals.delete(event.proposal);
  state.timers.clear(`review:${event.proposal}`);
  const mission = state.missions.edit(event.mission);
  mission.open.splice(mission.open.indexOf(event.proposal), 1);
  watchSettling(state, event.mission);
  continueRollbacks(state, event);
  if (mission.closing && mission.open.length === 0) state.timers.set(`clear:${event.mission}`, AT_ONCE);
}

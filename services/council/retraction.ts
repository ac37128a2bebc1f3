import type { Identity } from "../../infra/keys/keyring.ts";
import { keyOf } from "../../infra/shell/table.ts";
import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Command } from "../../schemas/events/commands.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { evidenceKey } from "../../schemas/ids.ts";
import { noteRetractedClaim } from "./claims.ts";
import { inputRefused } from "./endings.ts";
import { findEvidence } from "./evidence.ts";
import { noteAwaitedRework } from "./memory.ts";
import { review } from "./review-timers.ts";
import { type CouncilDecision, type CouncilState, type EvidenceNode, type Proposal, proposalsWhere } from "./state.ts";
import { nextUnreported, noteUnfounded, questioned } from "./unfounded.ts";

// A retraction passes down to all that was derived, in any mission of the scope, one step to an entry. Each mission that it
// reaches is then repaired: the orchestrator has its tasks worked out again, and `unfounded.ts` deals with their effects.

export function* retract(
  state: CouncilState,
  command: Of<Command, "RetractEvidence">,
  by: string,
  signer: Identity,
): CouncilDecision {
  const { mission, evidence, reason } = command;
  const found = findEvidence(state, mission, evidence);
  if (!found) yield inputRefused(signer, null, "unknown_evidence", `${evidence} is no evidence of mission ${mission}`);
  else if (!found.retracted) yield retracted(found, null, { reason, by });
}

/** A dispute has found the claim wrong. */
export function* uphold(state: CouncilState, claim: string): CouncilDecision {
  const node = state.evidence.must(claim);
  if (!node.retracted) yield retracted(node, null, { reason: state.foundWrong.must(claim), by: "council" });
}

/** One step of a retraction's way down. */
export function* passRetraction(state: CouncilState, subject: string): CouncilDecision {
  const [id = "", through = ""] = subject.split("\n");
  const node = state.evidence.must(id);
  const parent = state.evidence.must(evidenceKey(node.mission, through));
  if (parent.retracted && !node.retracted) yield retracted(node, through, parent.retracted);
}

function retracted(
  { mission, id, task }: EvidenceNode,
  through: string | null,
  { reason, by }: { reason: string; by: string },
): VerdictEvent {
  return { type: "EvidenceRetracted", mission, evidence: id, through, madeBy: task, reason, by };
}

export function noteRetraction(state: CouncilState, event: Of<VerdictEvent, "EvidenceRetracted">): void {
  const { mission, evidence, through, madeBy, reason, by } = event;
  const node = findEvidence(state, mission, evidence);
  if (!node) return;
  const key = evidenceKey(mission, evidence);
  const first = (through !== null && state.evidence.get(evidenceKey(mission, through))?.retracted?.first) || key;
  state.evidence.set(key, { ...node, retracted: { reason, by, first } });
  state.foundWrong.delete(evidence);
  for (let index = 0; index < node.derived; index++)
    state.timers.set(`retract:${keyOf(state.derived.must(keyOf(key, index)), evidence)}`, AT_ONCE);

  const citesIt = (proposal: Proposal) => proposal.evidence.includes(evidence);
  const citing = node.remembered
    ? proposalsWhere(state, citesIt)
    : (state.missions.get(mission)?.open ?? []).map((id) => state.proposals.must(id)).filter(citesIt);
  review(state, citing);

  // Format 1 repaired nothing, and an upgrade does not go back to do so.
  if (madeBy === null) return;
  if (node.kind === "claim" && through === null) noteRetractedClaim(state, node);
  if (node.remembered) noteAwaitedRework(state, node);
  if (node.effect && node.asked) {
    const effect = {
      effect: node.effect.proposal,
      task: node.task,
      key: node.effect.key,
      action: node.name,
      input: node.asked,
    };
    noteUnfounded(state, mission, {
      ...effect,
      why: `it rests on evidence that ${by} retracted: ${reason}`,
      retracted: first,
    });
  }
  const ended = state.ended.get(mission);
  if (ended) state.ended.edit(mission).finishedIn = { retries: ended.retries, retracted: first };
  // Timers that are due fire in the order in which they were set, so this one follows the rest of the way down.
  state.timers.clear(`repair:${mission}`);
  state.timers.set(`repair:${mission}`, AT_ONCE);
}

/** A mission that will not run again cannot be repaired, so a person is told of each effect. */
export function* orderRepair(state: CouncilState, mission: string): CouncilDecision {
  if (state.missions.get(mission) || state.ended.get(mission)?.failed === false)
    return yield { type: "RepairOrdered", mission };
  const effect = nextUnreported(state, mission);
  if (effect) yield questioned(mission, effect);
}

// Provenance. Evidence is the mission's input, a read, an artifact, or what was derived from those, and so every chain
// of it ends in something on record. What another worker merely said has no id, and cannot be cited.
import type { Identity } from "../../infra/keys/keyring.ts";
import { keyOf } from "../../infra/shell/table.ts";
import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Command } from "../../schemas/events/commands.ts";
import { MISSION_INPUT } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { RECORD_FACT } from "../../schemas/records.ts";
import { type AskedProposal, inputRefused } from "./endings.ts";
import type { CouncilDecision, CouncilState, EvidenceNode } from "./state.ts";

function find(state: CouncilState, mission: string, id: string): EvidenceNode | undefined {
  const stored = state.evidence.get(keyOf(mission, id));
  if (stored || id !== MISSION_INPUT) return stored;
  // The mission's input has no row until something cites or retracts it.
  return state.missions.get(mission) && { sources: [id], derived: 0, retracted: null };
}

/** Why the proposal's evidence cannot be relied on, if it cannot. */
export function unsoundEvidence(
  state: CouncilState,
  { mission, evidence }: Pick<AskedProposal, "mission" | "evidence">,
) {
  for (const id of evidence) {
    const found = find(state, mission, id);
    if (!found) return { code: "unknown_evidence", reason: `${id} is no evidence of this mission` };
    if (!found.retracted) continue;
    const { by, reason } = found.retracted;
    return { code: "evidence_retracted", reason: `it rests on ${id}, which ${by} retracted: ${reason}` };
  }
  return undefined;
}

/** `allowed` names the sources that count. If it is empty, any does. */
export function missingEvidence(state: CouncilState, mission: string, cites: string[], allowed: string[]) {
  const sources = cites.flatMap((id) => find(state, mission, id)?.sources ?? []);
  if (sources.some((source) => allowed.length === 0 || allowed.includes(source))) return undefined;
  const from = allowed.length > 0 ? ` that comes from ${allowed.join(" or ")}` : "";
  return { code: "evidence_required", reason: `it must cite evidence${from}` };
}

/** `name` is the fact, for a read. */
export function noteEvidence(state: CouncilState, event: Of<VerdictEvent, "ProposalFulfilled">, name: string): void {
  const { mission, proposal, kind, evidence } = event;
  const isFact = kind === "read" && !name.startsWith(RECORD_FACT);
  const ownSource = isFact ? name : kind === "artifact" && "artifact";
  if (!ownSource && evidence.length === 0) return;
  const sources = new Set<string>();
  for (const id of evidence) {
    const parent = find(state, mission, id);
    if (!parent) continue;
    for (const source of parent.sources) sources.add(source);
    state.derived.set(keyOf(mission, id, parent.derived), proposal);
    state.evidence.set(keyOf(mission, id), { ...parent, derived: parent.derived + 1 });
    // An effect that was in flight when its evidence was retracted.
    if (parent.retracted) state.timers.set(`retract:${keyOf(mission, id, proposal)}`, AT_ONCE);
  }
  const node = { sources: ownSource ? [ownSource] : [...sources], derived: 0, retracted: null };
  state.evidence.set(keyOf(mission, proposal), node);
}

export function* retract(
  state: CouncilState,
  command: Of<Command, "RetractEvidence">,
  by: string,
  signer: Identity,
): CouncilDecision {
  const { mission, evidence, reason } = command;
  const found = find(state, mission, evidence);
  if (!found) yield inputRefused(signer, null, "unknown_evidence", `${evidence} is no evidence of mission ${mission}`);
  else if (!found.retracted) yield { type: "EvidenceRetracted", mission, evidence, through: null, reason, by };
}

/** One step of a retraction's way down to all that was derived. */
export function* passRetraction(state: CouncilState, subject: string): CouncilDecision {
  const [mission = "", through = "", evidence = ""] = subject.split("\n");
  const { retracted } = state.evidence.must(keyOf(mission, through));
  if (!retracted || state.evidence.must(keyOf(mission, evidence)).retracted) return;
  yield { type: "EvidenceRetracted", mission, evidence, through, ...retracted };
}

export function noteRetraction(
  state: CouncilState,
  { mission, evidence, reason, by }: Of<VerdictEvent, "EvidenceRetracted">,
): void {
  const found = find(state, mission, evidence);
  if (!found) return;
  state.evidence.set(keyOf(mission, evidence), { ...found, retracted: { reason, by } });
  for (let index = 0; index < found.derived; index++) {
    const child = state.derived.must(keyOf(mission, evidence, index));
    state.timers.set(`retract:${keyOf(mission, evidence, child)}`, AT_ONCE);
  }
  for (const id of state.missions.get(mission)?.open ?? []) {
    if (state.proposals.must(id).evidence.includes(evidence)) state.timers.set(`review:${id}`, AT_ONCE);
  }
}

import { keyOf } from "../../infra/shell/table.ts";
import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import { MEMORY_FACT } from "../../schemas/definitions/memory.ts";
import { pack, unpack } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { evidenceKey, MISSION_INPUT } from "../../schemas/ids.ts";
import { RECORD_FACT } from "../../schemas/records.ts";
import type { Json, JsonObject } from "../../schemas/values/json.ts";
import type { CouncilState, EvidenceNode, Proposal } from "./state.ts";
import { taskKey } from "./state.ts";

// Provenance. Evidence is the mission's input, a read, an artifact, or what was derived from those, and so every chain
// of it ends in something on record. What another worker merely said has no id, and cannot be cited.

/** How much of a chain of evidence a verifier or a person is shown, the nearest first. */
const MAX_SHOWN = 100;
const MAX_SHOWN_LENGTH = 400_000;

const UNRELATED = {
  task: "",
  asked: null,
  from: [],
  effect: null,
  taskInput: null,
  fingerprint: "",
  remembered: null,
  sources: [],
  derived: 0,
  retracted: null,
};

/** A mission can use its own evidence, and the claims that its scope remembers. */
export function findEvidence(state: CouncilState, mission: string, id: string): EvidenceNode | undefined {
  const stored = state.evidence.get(evidenceKey(mission, id));
  if (stored?.mission === mission) return stored;
  const known = state.missions.get(mission) ?? state.ended.get(mission);
  if (stored) return known && stored.remembered?.scope === known.scope ? stored : undefined;
  // The mission's input has no row until something cites or retracts it.
  if (id !== MISSION_INPUT || !known) return undefined;
  return { ...UNRELATED, id, mission, kind: "input", name: id, value: known.input, sources: [id] };
}

/** Why the proposal's evidence cannot be relied on, if it cannot. */
export function unsoundEvidence(state: CouncilState, { mission, evidence }: Pick<Proposal, "mission" | "evidence">) {
  for (const id of evidence) {
    const found = findEvidence(state, mission, id);
    if (!found) return { code: "unknown_evidence", reason: `${id} is no evidence of this mission` };
    if (!found.retracted) continue;
    const { by, reason } = found.retracted;
    return { code: "evidence_retracted", reason: `it rests on ${id}, which ${by} retracted: ${reason}` };
  }
  return undefined;
}

/** `allowed` names the sources that count. If it is empty, any does. */
export function missingEvidence(state: CouncilState, mission: string, cites: string[], allowed: string[]) {
  const sources = cites.flatMap((id) => findEvidence(state, mission, id)?.sources ?? []);
  if (sources.some((source) => allowed.length === 0 || allowed.includes(source))) return undefined;
  const from = allowed.length > 0 ? ` that comes from ${allowed.join(" or ")}` : "";
  return { code: "evidence_required", reason: `it must cite evidence${from}` };
}

/** `proposal` is undefined for what was accepted at the door. */
export function noteEvidence(
  state: CouncilState,
  event: Of<VerdictEvent, "ProposalFulfilled">,
  proposal: Proposal | undefined,
): void {
  const { mission, proposal: id, task, kind, value, evidence: from } = event;
  const name = proposal?.name ?? state.tasks.get(taskKey(event))?.origin.worker ?? "";
  const isFact = kind === "read" && name !== MEMORY_FACT && !name.startsWith(RECORD_FACT);
  const sources = isFact ? [name] : kind === "artifact" ? ["artifact"] : [];
  const isRecall = kind === "read" && name === MEMORY_FACT;
  if ((sources.length + from.length === 0 && !isRecall) || proposal?.disputes) return;
  const about = proposal?.about ?? null;
  if (isFact) state.reads.push(keyOf(mission, name), id);
  addNode(state, {
    ...UNRELATED,
    ...{ id, mission, task, kind, name, value, from, sources },
    asked: proposal && (kind === "read" || kind === "action") ? proposal.value : null,
    effect: proposal && kind === "action" ? { proposal: id, key: proposal.key } : null,
    taskInput: proposal && kind === "claim" ? proposal.origin.input : null,
    fingerprint: proposal?.fingerprint ?? "",
    remembered: about === null ? null : { scope: state.missions.must(mission).scope, about },
  });
}

export function noteJoin(state: CouncilState, { mission, id, of }: Of<VerdictEvent, "JoinNoted">): void {
  if (!state.evidence.get(id))
    addNode(state, { ...UNRELATED, id, mission, kind: "join", name: "", value: pack(null), from: of });
}

export function addNode(state: CouncilState, node: EvidenceNode): void {
  const sources = new Set(node.sources);
  for (const id of node.from) {
    const parent = findEvidence(state, node.mission, id);
    if (!parent) continue;
    const key = evidenceKey(node.mission, id);
    for (const source of parent.sources) sources.add(source);
    state.derived.set(keyOf(key, parent.derived), node.id);
    state.evidence.set(key, { ...parent, derived: parent.derived + 1 });
    // Such as an effect that was in flight when its evidence was retracted.
    if (parent.retracted) state.timers.set(`retract:${keyOf(node.id, id)}`, AT_ONCE);
  }
  state.evidence.set(node.id, { ...node, sources: [...sources] });
  if (node.remembered) state.memory.push(keyOf(node.remembered.scope, node.remembered.about), node.id);
}

/** The evidence with these ids, and what that was derived from. */
export function shownEvidence(state: CouncilState, mission: string, ids: string[]): Json[] {
  const shown: Json[] = [];
  const keys = new Set(ids.map((id) => evidenceKey(mission, id)));
  let room = MAX_SHOWN_LENGTH;
  for (const key of keys) {
    const node = state.evidence.get(key) ?? findEvidence(state, mission, MISSION_INPUT);
    if (!node || shown.length === MAX_SHOWN || room < 0) break;
    for (const parent of node.from) keys.add(evidenceKey(node.mission, parent));
    if (node.kind === "join" || evidenceKey(node.mission, node.id) !== key) continue;
    shown.push(describeEvidence(node));
    room -= node.value.text.length + (node.asked?.text.length ?? 0);
  }
  return shown;
}

export function describeEvidence({ id, kind, name, asked, value, from }: EvidenceNode): JsonObject {
  return { id, kind, name, asked: asked && unpack(asked), value: unpack(value), from };
}

/** What the mission has read of one fact, under any of its names, and is not retracted. */
export function standingReads(state: CouncilState, mission: string, names: string[]): { input: Json; output: Json }[] {
  const reads = names.flatMap((name) => state.reads.items(keyOf(mission, name))).map((id) => state.evidence.must(id));
  return reads.flatMap(({ retracted, asked, value }) =>
    retracted ? [] : { input: asked && unpack(asked), output: unpack(value) },
  );
}

// How the council's events change the index.

import type { Of } from "../../schemas/batches.ts";
import { standsAside } from "../../schemas/consent.ts";
import { clip, type Payload, unpack } from "../../schemas/events/parts.ts";
import type { Charge, VerdictEvent } from "../../schemas/events/verdicts.ts";
import { effectOfUndo } from "../../schemas/ids.ts";
import { isJsonObject } from "../../schemas/values/json.ts";
import { searchable, subjectLine, subjectsIn } from "./mentions.ts";
import type { ActionCounts } from "./outcome.ts";
import { editRow, type IndexedProposal, type IndexTables, type MissionIndexRow, mention, rowKey } from "./tables.ts";

type ProposalEnd = Of<VerdictEvent, "ProposalFulfilled" | "ProposalRefused" | "ProposalFailed">;

const MAX_FIELDS = 50;
/** A larger input is not kept in its mission's row, which every page of the list reads. */
const MAX_LATEST_LENGTH = 2_000;

export function indexVerdict(index: IndexTables, event: VerdictEvent, at: number): void {
  if (event.type === "ProposalAdmitted") return admit(index, event);
  if ("wakes" in event) return end(index, event, at);
  if (!("proposal" in event) || !index.proposals.get(event.proposal)) return;
  const proposal = index.proposals.edit(event.proposal);
  if (event.type === "ProposalMigrated") Object.assign(proposal, { version: event.version, value: event.value });
  if (event.type === "CapsReserved") reserve(index, proposal, event.charges, at);
  if (event.type === "FactsNoted") {
    const row = editRow(index, proposal.mission);
    proposal.subjects = subjectsOf(index, row, proposal.value, event.facts);
    mention(index, row, ...proposal.subjects.map(({ value }) => value));
  }
}

function subjectsOf(index: IndexTables, row: MissionIndexRow, ...values: Payload[]) {
  return subjectsIn([...values, index.starts.must(row.id).input].map(unpack).concat({ user: row.user ?? null }));
}

function admit(index: IndexTables, event: Of<VerdictEvent, "ProposalAdmitted">): void {
  const { mission, proposal: id, kind, name, version, value, key } = event;
  if (kind === "read") mention(index, editRow(index, mission), searchable(value));
  if (kind !== "action" && kind !== "undo") return;
  const row = editRow(index, mission);
  const proposal = { mission, kind, name, version, value, key, subjects: subjectsOf(index, row, value), charges: [] };
  index.proposals.add(id, proposal);
  if (event.replaces === null) noteLatest(row, proposal, "");
  mention(index, row, name, key, searchable(value));
}

function noteLatest(row: MissionIndexRow, asked: Omit<NonNullable<MissionIndexRow["latest"]>, "reason">, why: string) {
  const { kind, name, version, value } = asked;
  row.latest = value.text.length > MAX_LATEST_LENGTH ? null : { kind, name, version, value, reason: clip(why, 300) };
}

function reserve(index: IndexTables, proposal: IndexedProposal, charges: Charge[], at: number): void {
  const { scope } = editRow(index, proposal.mission);
  for (const charge of proposal.charges) index.caps.free(charge, scope);
  for (const charge of charges) index.caps.reserve(charge, scope, at);
  proposal.charges = charges;
}

function end(index: IndexTables, event: ProposalEnd, at: number): void {
  const { mission, proposal: id, kind } = event;
  if (kind !== "action" && kind !== "undo") return;
  const row = editRow(index, mission);
  const proposal = index.proposals.get(id);
  index.proposals.delete(id);
  if (event.type === "ProposalFulfilled") {
    if (proposal) addApplied(index, row, { ...proposal, id, receipt: event.value, at });
    count(row, kind === "undo" ? "undone" : "applied");
    if (kind === "undo" && index.notUndone.get(effectOfUndo(id))) count(row, "notUndone", -1);
    return kind === "undo" ? index.notUndone.delete(effectOfUndo(id)) : undefined;
  }

  if (proposal) reserve(index, proposal, [], at);
  const asked = proposal ?? ("unadmitted" in event && event.unadmitted && { ...event.unadmitted, kind, version: "" });
  mention(index, row, event.reason, asked && !proposal ? searchable(asked.value) : "");
  if (proposal && "changedTo" in event && event.changedTo) noteLatest(row, { ...proposal, value: event.changedTo }, "");
  if (standsAside(event.code)) return;
  if (asked) noteLatest(row, asked, event.reason);
  if (kind === "action") return count(row, event.type === "ProposalRefused" ? "refused" : "failed");
  if (!index.notUndone.get(effectOfUndo(id))) count(row, "notUndone");
  index.notUndone.set(effectOfUndo(id), true);
}

function count({ counts }: MissionIndexRow, name: keyof ActionCounts, change = 1): void {
  counts[name] = (counts[name] ?? 0) + change;
}

function addApplied(
  index: IndexTables,
  row: MissionIndexRow,
  { charges: _, ...effect }: IndexedProposal & { id: string; receipt: Payload; at: number },
): void {
  const { mission, name, key, value, receipt, subjects } = effect;
  const number = index.lengths.get("applied") ?? 0;
  index.lengths.set("applied", number + 1);
  index.applied.add(rowKey(number), { ...effect, number, scope: row.scope });
  const texts = [mission, name, key, searchable(value), searchable(receipt)];
  index.effectTexts.add(number, 0, texts.join("\n") + subjects.map((each) => subjectLine(each.value)).join(""));
  mention(index, row, searchable(receipt));
  noteLatest(row, effect, "");

  const [input, known] = [unpack(value), index.fields.get(name) ?? []];
  const fields = [...new Set([...known, ...(isJsonObject(input) ? Object.keys(input) : [])])].slice(0, MAX_FIELDS);
  if (fields.length > known.length) index.fields.set(name, fields);
}

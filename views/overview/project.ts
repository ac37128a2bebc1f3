// How each event changes the ledger's view.

import { keyOf } from "../../infra/shell/table.ts";
import { causeOf, type Delivery } from "../../infra/stream/delivery.ts";
import type { Of } from "../../schemas/batches.ts";
import { CHANGE_REFUSED, requestedConsent } from "../../schemas/consent.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { effectOfUndo } from "../../schemas/ids.ts";
import { isJournal } from "../../schemas/topics.ts";
import { onMissionEvent } from "./missions.ts";
import type { SteeringCommand } from "./state.ts";
import {
  addTo,
  endingKey,
  NOT_STEERING,
  type ProposalRow,
  pauseKey,
  type StoryTopic,
  type View,
  waitsForPerson,
} from "./state.ts";
import { whyHeld } from "./waiting.ts";

/** Offsets this close share a span, and a mission has no more spans than this, so its row stays small. */
const SPAN_GAP = 32;
const MAX_SPANS = 200;

export function project(view: View, delivery: Delivery): void {
  const { event, topic } = delivery as Delivery<StoryTopic | "findings" | "commands">;
  const cause = causeOf(delivery);
  if (cause?.topic === "commands") view.unread.delete(keyOf(cause.writer, cause.number));
  if (isJournal(topic) && delivery.opensEntry) view.times.set(topic, delivery.entry.at);
  if (topic === "commands") {
    const steers = !NOT_STEERING.some((type) => type === event.type);
    if (steers) view.unread.set(keyOf(delivery.writer, delivery.number), event as SteeringCommand);
  } else if (event.type === "InputRefused") {
    addTo(view, "turnedAway");
  } else if (event.type === "RecordSetAside") {
    const { topic, offset, reason } = event;
    view.setAside.set(keyOf(topic, offset), { topic, offset, reason });
  } else if (event.type === "FindingRaised") {
    const { type: _, ...finding } = event;
    const key = keyOf(event.action, event.key);
    if (!view.findings.get(key)) view.since.set(keyOf("findings", key), delivery.entry.at);
    view.findings.set(key, finding);
  } else if (event.type === "Reconciled") {
    const { type: _, ...result } = event;
    view.reconciliations.set(event.action, { ...result, at: delivery.entry.at });
  } else if (event.type === "FindingCleared") {
    view.findings.delete(keyOf(event.action, event.key));
  } else if (event.type === "EffectAccepted" && view.proposals.get(event.proposal)) {
    Object.assign(view.proposals.edit(event.proposal), { reference: event.reference, lookupAt: event.lookupAt });
  } else if (event.type === "EffectDoubted" && view.proposals.get(event.proposal)) {
    view.proposals.edit(event.proposal).doubt = { reason: event.reason, until: event.nextAt };
  } else if (topic === "missions") {
    onMissionEvent(view, event as MissionEvent, delivery.entry.at);
  } else if (topic === "verdicts") {
    const waits = () => Number("proposal" in event && waitsForPerson(view.proposals.get(event.proposal)));
    const waited = waits();
    onVerdict(view, event as VerdictEvent, delivery.entry.at);
    const change = waits() - waited;
    if (change !== 0) addTo(view, "waitingForPerson", "", change);
  }
  if ((topic === "missions" || topic === "verdicts") && "mission" in event && event.mission !== null) {
    const holds = ("hold" in event && event.hold === "release") || ("on" in event && event.on === "release");
    if (view.delayed.get(event.mission) || (event.type === "AttemptEnded" && event.until !== null)) {
      if (view.missions.must(event.mission).tasks.some(({ delay }) => delay)) view.delayed.set(event.mission, true);
      else view.delayed.delete(event.mission);
    }
    if (holds || view.held.get(event.mission)) noteHeld(view, event.mission, delivery.entry.at);
  }
}

function noteHeld(view: View, id: string, at: number): void {
  const mission = view.missions.get(id);
  if (mission && whyHeld(view, mission) !== undefined) view.held.set(id, Math.min(view.held.get(id) ?? at, at));
  else view.held.delete(id);
}

export function noteOffset(view: View, mission: string, topic: StoryTopic, offset: number): void {
  if (!view.missions.get(mission)) return;
  const spans = view.missions.edit(mission).spans[topic];
  const last = spans.at(-1);
  if (last && (offset - last[1] <= SPAN_GAP || spans.length >= MAX_SPANS)) last[1] = offset;
  else spans.push([offset, offset]);
}

function onVerdict(view: View, event: VerdictEvent, at: number): void {
  if ("catalog" in event && event.catalog) view.catalog.set("current", event.catalog);
  if ("counters" in event) {
    if (event.counters) view.counters.set("current", event.counters);
    else view.counters.delete("current");
  }
  if (event.type === "PolicyAdopted") {
    const { hash, by, source } = event;
    const number = (view.policy.get("current")?.number ?? 0) + 1;
    view.policy.set("current", { hash, source, number });
    view.adoptions.set(String(number), { version: hash, at, by, source });
    view.policies.set(event.hash, event.policy);
  } else if (event.type === "DebtAdded") {
    const { cause, reason } = event;
    view.debts.set(cause, { cause, units: (view.debts.get(cause)?.units ?? 0) + 1, reason });
  } else if (event.type === "FixNoted") {
    view.debts.edit(event.cause).onTrial = true;
  } else if (event.type === "EvidenceRetracted") {
    const mission = view.missions.edit(event.mission);
    mission.awaitsRepair =
      event.madeBy !== null && (mission.closing === null || (mission.closing === "done" && mission.revisitable));
    if (mission.awaitsRepair) view.unfinished.set(mission.id, mission.id);
  } else if (event.type === "EffectQuestioned") {
    const { mission, key, action, detail } = event;
    view.since.set(keyOf("questioned", key), at);
    view.questioned.set(key, { kind: "unfounded", mission, key, action, detail });
  } else if (event.type === "QuestionClosed" || (event.type === "ProposalMatched" && event.refounds)) {
    view.questioned.delete(event.key);
  } else if (event.type === "DebtCleared") {
    view.debts.delete(event.cause);
  } else if (event.type === "BreakerSet") {
    const { breaker, failures, openUntil, reason } = event;
    if (openUntil === null) view.breakers.delete(breaker);
    else view.breakers.set(breaker, { breaker, failures, openUntil, reason });
  } else if (event.type === "HaltSet") {
    const { mission, reason } = event;
    if (event.halted) view.halts.set(mission ?? "", { mission, reason });
    else view.halts.delete(mission ?? "");
  } else if (event.type === "PauseSet") {
    const { kind, name, by, reason } = event;
    if (!view.pauses.get(pauseKey(kind, name))) view.since.set(keyOf("pauses", pauseKey(kind, name)), at);
    if (event.paused) view.pauses.set(pauseKey(kind, name), { kind, name, by, reason });
    else view.pauses.delete(pauseKey(kind, name));
  } else if (event.type === "ProposalAdmitted") {
    const { proposal: id, mission, task, kind, name, version, value, key, proposer } = event;
    const fresh = {
      approved: false,
      parked: null,
      locks: [],
      charges: [],
      consent: null,
      reference: null,
      lookupAt: null,
    };
    view.proposals.add(id, { id, mission, task, kind, name, version, value, key, proposer, ...fresh });
    if (event.replaces !== null)
      view.proposals.edit(id).replaces = { id: event.replaces, value: view.proposals.must(event.replaces).value };
    view.missions.edit(mission).open.push(id);
  } else if ("wakes" in event) {
    onEnding(view, event, at);
  } else if ("proposal" in event && view.proposals.get(event.proposal)) {
    onProgress(view, view.proposals.edit(event.proposal), event, at);
  }
}

function onProgress(view: View, row: ProposalRow, event: VerdictEvent, at: number): void {
  switch (event.type) {
    case "LocksRequested":
      return setLocks(view, row, event.locks);
    case "ProposalQueued":
    case "MigrationRequested":
      return setLocks(view, row, []);
    case "ProposalMigrated":
      row.asProposed ??= { version: row.version, value: row.value };
      Object.assign(row, { version: event.version, value: event.value });
      return;
    case "CapsReserved":
      row.charges = event.charges;
      for (const { cap } of event.charges) if (!view.charged.get(cap)) view.charged.set(cap, true);
      return;
    case "VotesRequested":
      return event.deadline === null ? undefined : setLocks(view, row, []);
    case "ConsentRequested": {
      const approvers = row.consent?.confirmer === event.confirmer ? row.consent.approvers : [];
      row.consent = { ...requestedConsent(event, approvers), facts: event.facts, since: at };
      return;
    }
    case "SettlementOrdered":
      row.parked = null;
      return;
    case "ConsentGiven":
      row.consent?.approvers.push({ name: event.by, roles: event.roles });
      return;
    case "ProposalParked":
      row.parked = { on: event.on, reason: event.reason, until: event.until, since: at };
      if (event.on === "retry") row.approved = false;
      return event.on === "lock" || event.on === "unknown" ? undefined : setLocks(view, row, []);
    case "ProposalResumed":
      row.parked = null;
      if (event.why === "unblocked") return;
      row.approved = false;
      delete row.doubt;
      return setLocks(view, row, []);
    case "ProposalApproved":
      row.approved = true;
  }
}

function setLocks(view: View, row: ProposalRow, names: string[]): void {
  for (const name of new Set([...row.locks, ...names])) {
    const key = keyOf(view.missions.must(row.mission).scope, name);
    const others = view.locks.get(key)?.queue.filter((id) => id !== row.id) ?? [];
    const queue = names.includes(name) ? [...others, row.id] : others;
    if (queue.length > 0) view.locks.set(key, { name, queue });
    else view.locks.delete(key);
  }
  row.locks = names;
}

function onEnding(
  view: View,
  event: Of<VerdictEvent, "ProposalRefused" | "ProposalFailed" | "ProposalFulfilled">,
  at: number,
): void {
  const row = view.proposals.get(event.proposal);
  const mission = view.missions.edit(event.mission);
  if (row) {
    setLocks(view, row, []);
    view.proposals.delete(row.id);
    mission.open = mission.open.filter((id) => id !== row.id);
  }
  // A worker that proposes a changed request again is told of the change, and that request has its ending already.
  const asked = row ?? (event.type === "ProposalRefused" && event.code !== "changed" ? event.unadmitted : null);
  if (!asked) return;
  const ending =
    event.type === "ProposalFulfilled"
      ? ({ status: "applied", receipt: event.value, code: "", reason: "" } as const)
      : ({
          status: event.type === "ProposalFailed" ? "failed" : "refused",
          receipt: null,
          code: event.code,
          reason: event.reason,
        } as const);
  const { status, code, reason } = ending;
  if (row?.consent || row?.replaces) {
    const next = code === "changed" && mission.open.find((id) => view.proposals.must(id).replaces?.id === row.id);
    view.answered.set(row.id, { mission: mission.id, status, reason, next: next || null });
  }
  if (event.kind !== "action" && event.kind !== "undo") return;
  if (event.kind === "undo") {
    const { proposal: id } = event;
    if (status === "applied") view.failedUndos.delete(effectOfUndo(id));
    else view.failedUndos.set(effectOfUndo(id), { mission: mission.id, id, action: asked.name, reason, at });
  }
  view.endings.add(endingKey(mission.id, ++mission.endings), {
    proposal: event.proposal,
    action: asked.name,
    undo: event.kind === "undo",
    input: asked.value,
    version: row?.version ?? "",
    ...(row?.asProposed && { asProposed: row.asProposed }),
    key: row?.key ?? "",
    ...ending,
  });
  // A request and its changes count as one.
  if (code !== "changed" && code !== CHANGE_REFUSED) addTo(view, `proposals.${status}`, mission.scope);
}

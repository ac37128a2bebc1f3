// How each event changes the six records.

import { keyOf } from "../../infra/shell/table.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import { isoTime } from "../../schemas/api/time.ts";
import type { Of } from "../../schemas/batches.ts";
import { Objective } from "../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import { addCost, type Cost, clip, NO_COST, type Payload, unpack } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { evidenceKey, MISSION_INPUT, originOf } from "../../schemas/ids.ts";
import { RECORD_FACT } from "../../schemas/records.ts";
import { noteLabel, noteMissionEnding, noteMissionReopened, noteResult, noteShares } from "./labels.ts";
import { edit, put, type RecordTables } from "./tables.ts";

type ProposalEnding = Of<VerdictEvent, "ProposalFulfilled" | "ProposalRefused" | "ProposalFailed">;

const MAX_VERSIONS = 20;
const MAX_SETBACKS = 5;

const quote = ({ text }: Payload) => clip(text, 500);

export function project(tables: RecordTables, delivery: Delivery): void {
  const { event, topic, entry } = delivery;
  const at = isoTime(entry.at);
  if (topic === "missions") onMissionEvent(tables, event as MissionEvent, at);
  else if (event.type === "GiveLabel") noteLabel(tables.labels, event);
  else if (topic === "verdicts") onVerdict(tables, event as VerdictEvent, at);
}

function onMissionEvent(tables: RecordTables, event: MissionEvent, at: string): void {
  switch (event.type) {
    case "MissionStarted": {
      tables.heads.set(event.mission, {
        objective: { versions: [], plan: { hash: event.plan, revisions: 0, current: null } },
        budget: { priority: event.priority, limits: event.budget, used: { ...NO_COST }, escalations: 0 },
        lengths: { evidence: 0, attempts: 0, backlog: 0, verifications: 0 },
      });
      return put(tables, event.mission, "evidence", MISSION_INPUT, {
        id: MISSION_INPUT,
        kind: "input",
        name: "input",
        task: "",
        asked: null,
        from: [],
        retracted: null,
        value: quote(event.input),
      });
    }
    case "MissionClosing":
      return noteMissionEnding(tables.labels, event);
    case "MissionReopened":
      return noteMissionReopened(tables.labels, event.mission);
    case "ObjectiveSet": {
      const { versions } = tables.heads.edit(event.mission).objective;
      const version = { ...Objective.parse(unpack(event.objective)), version: event.version, by: event.by, at };
      if (versions.push(version) > MAX_VERSIONS) versions.shift();
      return;
    }
    case "PlanAdopted": {
      const { plan } = tables.heads.edit(event.mission).objective;
      Object.assign(plan, { revisions: plan.revisions + 1, current: clip(event.plan.text, 20_000) });
      return;
    }
    case "TaskEscalated":
      tables.heads.edit(event.mission).budget.escalations++;
      return;
    case "BacklogChanged": {
      const search = `${event.block && `${event.block}/`}step ${event.step}`;
      for (const lead of event.leads)
        put(tables, event.mission, "backlog", keyOf(search, lead.name), { ...lead, search });
      return;
    }
    case "AttemptGranted": {
      const { mission, attempt, task, number, worker, model, objective, rubric } = event;
      return put(tables, mission, "attempts", String(attempt), {
        task,
        number,
        worker,
        model,
        input: quote(event.input),
        objective,
        rubric,
        startedAt: at,
        endedAt: null,
        status: "running",
        reason: "",
        output: null,
        cost: { ...NO_COST },
        setbacks: [],
      });
    }
    case "AttemptEnded":
    case "TaskEnded": {
      const row = edit(tables, event.mission, "attempts", String(event.attempt));
      const ending =
        event.type === "AttemptEnded"
          ? { status: event.how }
          : { status: event.status, output: event.status === "done" ? quote(event.output) : null };
      if (row) Object.assign(row, ending, { endedAt: at, reason: clip(event.reason, 500) });
    }
  }
}

function onVerdict(tables: RecordTables, event: VerdictEvent, at: string): void {
  switch (event.type) {
    case "ProposalAdmitted":
      tables.open.set(event.proposal, { name: event.name, value: quote(event.value), by: [] });
      if (event.replaces === null && (event.kind === "action" || event.kind === "read")) {
        charge(tables, event.mission, event.proposal, { ...NO_COST, toolCalls: 1 });
      }
      return;
    case "PolicyAdopted":
      return noteShares(tables.labels, event.policy);
    case "ProposalMigrated":
      tables.open.edit(event.proposal).value = quote(event.value);
      return;
    case "VoteNoted":
      if (event.discounted === null) noteSay(tables, event.proposal, event.verifier, event.opinion, event.reason);
      return;
    case "ConsentGiven":
      return noteSay(tables, event.proposal, event.by, "approve", event.note);
    case "SpendReserved":
      tables.reservations.set(event.spend, event.reserved);
      return charge(tables, event.mission, event.spend, event.reserved);
    case "SpendSettled":
      charge(tables, event.mission, event.spend, tables.reservations.must(event.spend), -1);
      charge(tables, event.mission, event.spend, event.used);
      tables.reservations.delete(event.spend);
      for (const setback of [event.failure ?? [], event.discards].flat())
        noteSetback(tables, event.mission, event.spend, `${event.model}: ${setback}`);
      return;
    case "JoinNoted": {
      const { mission, id, of: from } = event;
      noteDerived(tables, mission, id, from);
      return put(tables, mission, "evidence", id, {
        id,
        kind: "join",
        name: "",
        task: "",
        asked: null,
        from,
        retracted: null,
        value: "null",
      });
    }
    case "EvidenceRetracted": {
      const row = edit(tables, event.mission, "evidence", event.evidence);
      if (row) row.retracted = { by: event.by, reason: clip(event.reason, 500), through: event.through };
      return;
    }
    case "ProposalFulfilled":
    case "ProposalRefused":
    case "ProposalFailed":
      return onEnding(tables, event, at);
  }
}

function onEnding(tables: RecordTables, event: ProposalEnding, at: string): void {
  const { mission, proposal: id, task, kind, evidence } = event;
  const fulfilled = event.type === "ProposalFulfilled";
  const asked = tables.open.get(id) ?? unadmitted(tables, event);
  tables.open.delete(id);
  if (!fulfilled) noteSetback(tables, mission, id, `${asked.name}: ${event.code}: ${event.reason}`);
  const isSource = kind === "artifact" || (kind === "read" && !asked.name.startsWith(RECORD_FACT));
  if (fulfilled && (isSource || evidence.length > 0)) {
    noteDerived(tables, mission, id, evidence);
    put(tables, mission, "evidence", id, {
      id,
      kind,
      name: asked.name,
      task,
      asked: kind === "read" ? asked.value : null,
      value: quote(event.value),
      from: evidence,
      retracted: null,
    });
  }
  if (kind === "read" || kind === "artifact" || kind === "spend" || kind === "join") return;
  const attempt = kind === "result" && attemptOf(tables, mission, id);
  if (attempt)
    noteResult(tables.labels, id, attempt.worker, { mission, task, attempt: attempt.number, value: asked.value });
  // An effect that failed at its target had been approved.
  const refused = event.type === "ProposalRefused";
  const [code, reason] = fulfilled ? [null, ""] : [event.code, clip(event.reason, 500)];
  const by = [...asked.by, { name: "council", opinion: refused ? "reject" : "approve", reason: "" }];
  const verdict = { accepted: !refused, code, reason, by, evidence, rubric: event.policy, at };
  put(tables, mission, "verifications", null, { id, kind, name: asked.name, task, value: asked.value, ...verdict });
}

function noteDerived(tables: RecordTables, mission: string, id: string, from: string[]): void {
  for (const parent of from) tables.derived.set(keyOf(evidenceKey(mission, parent), id), { mission, id });
}

/** What was proposed, where the council decided at the door. */
function unadmitted(tables: RecordTables, event: ProposalEnding) {
  if (event.type === "ProposalRefused" && event.unadmitted)
    return { name: event.unadmitted.name, value: quote(event.unadmitted.value), by: [] };
  const name = attemptOf(tables, event.mission, event.proposal)?.worker ?? "";
  return { name, value: event.type === "ProposalFulfilled" ? quote(event.value) : "", by: [] };
}

function attemptOf(tables: RecordTables, mission: string, proposal: string) {
  return edit(tables, mission, "attempts", String(originOf(proposal).attempt));
}

function noteSay(tables: RecordTables, proposal: string, name: string, opinion: string, reason: string): void {
  if (tables.open.get(proposal)) tables.open.edit(proposal).by.push({ name, opinion, reason: clip(reason, 300) });
}

function noteSetback(tables: RecordTables, mission: string, proposal: string, setback: string): void {
  const setbacks = attemptOf(tables, mission, proposal)?.setbacks;
  if (setbacks && setbacks.length < MAX_SETBACKS) setbacks.push(clip(setback, 200));
}

function charge(tables: RecordTables, mission: string, proposal: string, cost: Cost, sign = 1): void {
  addCost(tables.heads.edit(mission).budget.used, cost, sign);
  const attempt = attemptOf(tables, mission, proposal);
  if (attempt) addCost(attempt.cost, cost, sign);
}

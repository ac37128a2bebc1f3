// What the council knows. Only `evolve` changes it.

import type { LogPartition } from "../../infra/shell/core.ts";
import { Lists } from "../../infra/shell/lists.ts";
import type { Tables } from "../../infra/shell/store.ts";
import { keyOf } from "../../infra/shell/table.ts";
import { Timers } from "../../infra/shell/timers.ts";
import type { Facts } from "../../policy/gate.ts";
import type { Documents } from "../../policy/publication.ts";
import type { Of } from "../../schemas/batches.ts";
import type { RequestedConsent } from "../../schemas/consent.ts";
import type { Postponement } from "../../schemas/definitions/retry.ts";
import type { GrantedTurn } from "../../schemas/definitions/session.ts";
import type { Round } from "../../schemas/events/missions.ts";
import type { Allowance, Capability, Cost, PauseKind, Payload } from "../../schemas/events/parts.ts";
import { type ProposalKind, unpack } from "../../schemas/events/parts.ts";
import type { Charge, Panel, VerdictEvent } from "../../schemas/events/verdicts.ts";
import { Wait } from "../../schemas/events/verdicts.ts";
import type { Opinion } from "../../schemas/events/votes.ts";

export interface CouncilMission {
  scope: string;
  input: Payload;
  by: string | null;
  /** Why nothing more is approved in it, once it is cancelled or has failed. */
  stopped: string | null;
  /** It has had a turn, so another can open it again at any time. */
  isSession: boolean;
  /** How often it has been opened again, other than for a turn. */
  retries: number;
  /** The orchestrator will open no more tasks. */
  closing: boolean;
  failed: boolean;
  /** As in `MissionClosing`. */
  revisitable: boolean;
  /** A repair is ordered that the orchestrator has yet to begin. */
  awaitsRepair: boolean;
  /** Its count of retries when a retraction last found it finished. Undoing what it had done by then needs a person. */
  finishedIn: { retries: number; retracted: string } | null;
  /** Its open proposals. */
  open: string[];
  /** How many effects of each action it has in `applied`. */
  applied: [action: string, count: number][];
  /** How many of its effects were undone, and how many of its blocks are being undone. */
  undone: number;
  undoing: number;
  /** Steps that wait for its open effects to end. */
  settling: { block: string; step: number }[];
  budget: Allowance | null;
  /** What is spent or reserved, and the reservations that are open. */
  used: Cost;
  spends: { spend: string; task: string; model: string; reserved: Cost; holder: string; at: number }[];
  /** Its share of each cause's debt. It stands while `fixes` is still the cause's count of fixes. */
  debts: { cause: string; fixes: number; units: number }[];
}

export interface UndoableEffect {
  effect: Proposal;
  receipt: Payload;
  appliedAt: number;
  /** The mission's count of retries when it was applied, and how many undos of it were proposed. */
  retries: number;
  tries: number;
  /** That count of retries when a person last rejected its undo. */
  declinedIn: number | null;
  /** For the mission, under the empty path, and for each block around its task: the effect that was applied there before. */
  previous: Record<string, string | null>;
}

/** The undoing of one block, or of the whole mission. `next` is the latest effect that it has not tried. */
export interface Rollback {
  mission: string;
  path: string;
  next: string | null;
}

/** An applied effect that the mission would not make now. */
export interface UnfoundedEffect {
  effect: string;
  task: string;
  key: string;
  action: string;
  input: Payload;
  why: string;
  /** The key of the retracted evidence, if that is why. */
  retracted: string | null;
  /** The mission's count of retries when its undo was last proposed. */
  undoTriedIn: number | null;
  reported: boolean;
}

/** What an effect that was undone had added to its caps, which the same effect takes over if it is made anew. */
export interface SpentCharges {
  charges: Charge[];
  appliedAt: number;
}

export interface EvidenceNode {
  id: string;
  mission: string;
  task: string;
  kind: ProposalKind | "input";
  /** The fact, the action or the worker. */
  name: string;
  /** The input of a read or an effect, and what it gave. For a claim, a result or an artifact, itself. */
  asked: Payload | null;
  value: Payload;
  from: string[];
  /** For an effect: the proposal that made it, and its key. */
  effect: { proposal: string; key: string } | null;
  /** For a claim: its task's input, by which it is judged again if it is disputed. */
  taskInput: Payload | null;
  /** For a claim: as in `ProposalAdmitted`. */
  fingerprint: string;
  /** For a claim that its scope remembers. */
  remembered: { scope: string; about: string } | null;
  /** Where its chains end: the names of facts, `input` or `artifact`. */
  sources: string[];
  /** How many rows it has in `derived`. */
  derived: number;
  /** `first` is the key of the evidence that the person named. */
  retracted: { reason: string; by: string; first: string } | null;
}

/** A fix on trial. Attempts up to `afterAttempt` began before it. */
export interface FixTrial {
  cause: string;
  reason: string;
  by: string;
  afterAttempt: number;
  /** How many missions have been done since, and whether the worker that met the cause has succeeded. */
  missionsDone: number;
  passed: boolean;
}

/** What a proposal keeps of the task that it came from, which may end before it does. */
export interface ProposalOrigin {
  worker: string;
  model: string | null;
  input: Payload;
  capability: Capability;
  /** What the task's input rests on. */
  evidence: string[];
  turn: GrantedTurn | null;
}

/** One numbered effect of a task. */
export interface TaskEffect {
  proposal: string;
  key: string;
  action: string;
  /** Of the action and its input. */
  hash: string;
  /** As in `Proposed`. */
  given: string;
  /** As it was proposed. */
  version: string;
  value: Payload;
  label: string | null;
  /** The requests that a person changed into it. It outlives its task, so a retry or a repair learns of the change too. */
  changedFrom: { hash: string; given: string }[];
  /** What a matching proposal is told. Null while it is open. */
  outcome: Payload | null;
  /** It ended with no effect, so it stands in the way of no other input. */
  noEffect: boolean;
  /** It had no effect, and no attempt was dropped to wait for it. */
  retryable: boolean;
  /** It was retryable and the task was retried, so it holds its number and nothing else. */
  forgotten: boolean;
  /** The mission's count of retries when it was proposed. */
  retries: number;
  /** A digest of its task's input at that time. */
  taskInput: string;
}

export interface EffectAddress {
  task: string;
  place: number;
}

export interface CouncilTask {
  origin: ProposalOrigin;
  /** The attempt whose capability is in force. */
  attempt: number | null;
  /** The mission's count of retries when it opened. */
  retries: number;
  /** Its result was accepted. It is kept until no grant can follow, so that its count never restarts. */
  done: boolean;
  /** How many rows it has in `effects`. */
  effects: number;
  round: Round | null;
  /** The numbers of earlier effects that this attempt has not proposed again. */
  unmatched: number[];
  /** The numbers of its effects that were undone, and that have not been proposed again. */
  undone: number[];
  /** In a task that was opened again: the hashes that this attempt was refused as `differs_from_earlier`, and those that turned out to be new effects. In a turn, `differing` names the actions. */
  differing: string[];
  additions: string[];
  /** It was opened again with another input than the one for which it made its last effect. */
  inputChanged: boolean;
  /** The latest claims of this attempt, on which its result rests. */
  claims: string[];
  /** Inputs that a person turned down. */
  declined: ({ hash: string; given: string } & Objection)[];
  budget: Allowance | null;
  used: Cost;
  /** The hashes of its latest calls, and how often each was made. */
  calls: [hash: string, times: number][];
}

export interface CouncilGrant {
  mission: string;
  task: string;
  holder: string;
  expiresAt: number;
  /** The highest index among the proposals that the attempt has made so far. */
  lastIndex: number;
}

export interface CountedVote {
  verifier: string;
  opinion: Opinion;
  reason: string;
  model: string | null;
  /** Set where it is unavailable only for now. */
  afterMs: number | null;
}

/**
 * What an open proposal waits for. A proposal that is being judged, or stands in a queue that moves, waits for nothing.
 * `restart` awaited facts or votes when the council stopped. `withheld` says that the executor must not send it.
 */
export type ProposalWait =
  | { on: "facts"; names: string[]; facts: string[] }
  | { on: "queue"; queue: string; place: number }
  | { on: "votes" | "restart" | "migration" | "person" | "hours" | "pause" | "lock" | "release" | "retry" | "repair" }
  | { on: "executor" | "target" | "unknown"; withheld: boolean };

export interface Adopted extends Documents {
  /** Of the policy alone. */
  hash: string;
  /** Of all the documents. */
  key: string;
}

export interface Proposal extends Omit<Of<VerdictEvent, "ProposalAdmitted">, "type" | "replaces" | "why" | "label"> {
  /** Its position in the order of admission. */
  turn: number;
  origin: ProposalOrigin;
  /** What it cites, and what its task's input rests on. */
  evidence: string[];
  /** For an effect: the types of its input's fields, by the schema that it was proposed under. */
  fieldTypes: string;
  /** Set while `version` and `value` are what a migration made of these. */
  asProposed: { version: string; value: Payload } | null;
  /** It was held for a release, and a person has said that it is to wait no longer. */
  released: boolean;
  /** Its task failed or was cancelled. */
  abandoned: boolean;
  /** For an undo: the receipt of the effect that it undoes. */
  undoes: Payload | null;
  waitsFor: ProposalWait | null;
  wasParked: boolean;

  // A round takes locks, then facts, then decides. Any wait ends the round, and drops all three.
  policy: string | null;
  locks: string[];
  facts: Payload | null;
  /** How many effects had been applied when this round first asked for facts. */
  factsSince: number | null;

  /** The number of its last request for facts. */
  request: number;
  charges: Charge[];
  panel: Panel | null;
  votes: CountedVote[];
  /** The one that was asked for last comes last. */
  consents: RequestedConsent[];
  /** The latest change that a person has made to it, and how many there have been. */
  change: string | null;
  changes: number;
  /** Set on a change until it takes its request's place. `label` and `reason` are for that moment. */
  replacing: { request: string; label: string | null; reason: string } | null;
  /** Effects of other tasks that were matched to it while it was open. */
  sharers: EffectAddress[];
  /** The actions and facts of whose calls it holds one, and the queue in which its turn has come. */
  calls: string[];
  turnIn: string | null;
  postponed: Postponement | null;
  /** The key of the undone effect that it makes anew. */
  redoes: string | null;
  /** How often its facts named other locks than it held. */
  relocks: number;
  /** How many of its approvals went unused. */
  unsent: number;
}

export interface CallQueue {
  active: number;
  /** The earliest time at which its rate lets another call begin. */
  nextAt: number;
  /** Its rows in `queued` are those from `first` up to `end`. */
  first: number;
  end: number;
}

export interface CapCounter {
  reserved: number;
  /** Oldest first. `serial` is the count of all applied effects at that time. */
  applied: [at: number, amount: number, serial: number][];
}

export function openState(tables: Tables, place: LogPartition) {
  return {
    ...place,
    timers: new Timers(tables),
    /** One row, `current`. */
    policies: tables.resident<Adopted>("policies"),
    /** Keyed by `pauseKey`: who paused it, and why. */
    pauses: tables.resident<string>("pauses"),
    missions: tables.paged<CouncilMission>("missions"),
    tasks: tables.pagedWhile<CouncilTask>("tasks", ({ attempt }) => attempt === null),
    /** Each task's effects, by their number from 1. These three tables outlive the task. */
    effects: tables.paged<TaskEffect>("effects"),
    /** The numbers of a task's effects that have a label, by the label. */
    labels: tables.paged<number[]>("labels"),
    /** The effects made in a redrawn loop, by the loop and `givenHash`, each with the last round that it answered. */
    drawn: tables.paged<(EffectAddress & { round: string })[]>("drawn"),
    /** The latest effect of each session that has this input or key, by the session and one of `sessionKeysOf`. */
    sessionEffects: tables.paged<EffectAddress>("sessionEffects"),
    /** What rules see as `reads.<fact>`: the ids of the evidence, by mission and fact. */
    reads: new Lists<string>(tables, "reads"),
    /** What rules see as `effects.<action>`: by mission, action and index. */
    applied: tables.paged<{ key: string; version: string; input: Payload; receipt: Payload }>("applied"),
    grants: tables.resident<CouncilGrant>("grants"),
    /** `values` leaves out those that wait for a person, which `proposalsWhere` finds too. */
    proposals: tables.pagedWhile<Proposal>("proposals", ({ waitsFor }) => waitsFor?.on === "person"),
    /** The queue of each lock. */
    locks: tables.resident<string[]>("locks"),
    counters: tables.paged<CapCounter>("counters"),
    /** By `action:` or `fact:` and a name. */
    queues: tables.resident<CallQueue>("queues"),
    /** The proposal at each place in a queue. It may have left since. */
    queued: tables.paged<string>("queued"),
    /** What each scope's models have used or reserved. */
    spending: tables.paged<Record<"day" | "month", { from: number; used: Cost }>>("spending"),
    /** The names of the caps that have ever been charged. */
    charged: tables.resident<true>("charged"),
    /** The compensable effects of each mission that can still be undone, by proposal. */
    undoable: tables.paged<UndoableEffect>("undoable"),
    /** By mission and the path of a block: its latest such effect. */
    lastUndoable: tables.paged<string>("lastUndoable"),
    /** By mission and path. */
    rollbacks: tables.resident<Rollback>("rollbacks"),
    /** By proposal, and each mission's that nobody has been told of. */
    unfounded: tables.paged<UnfoundedEffect>("unfounded"),
    unreported: new Lists<string>(tables, "unreported"),
    /** The keys of the effects that a person has yet to look at. */
    questioned: tables.paged<true>("questioned"),
    /** By the effect's key. `redone` is set once a new effect has taken its charges over. */
    undone: tables.paged<SpentCharges & { redone: boolean }>("undone"),
    /** Each mission that can be opened again, as it was cleared. */
    ended: tables.paged<CouncilMission>("ended"),
    /** The ids of the claims about each subject, by scope and subject. */
    memory: new Lists<string>(tables, "memory"),
    /** By task and fingerprint: each claim and dispute, with its refusal if it has met one. */
    claims: tables.paged<{ proposal: string; outcome: Payload | null }>("claims"),
    /** By scope and fingerprint: the key of each claim that was retracted by name. */
    retractedClaims: tables.paged<string>("retractedClaims"),
    /** By mission and task: the last attempt before a remembered claim of that task was retracted. It is yet to claim anew. */
    reworking: tables.resident<number>("reworking"),
    /** Why each claim was found wrong that is about to be retracted. */
    foundWrong: tables.resident<string>("foundWrong"),
    /** By cause. */
    trials: tables.resident<FixTrial>("trials"),
    /** The missions that are let through to try the fixes, and those that wait at the halted intake, as the list `intake`. */
    onTrial: tables.resident<true>("onTrial"),
    waitingMissions: new Lists<string>(tables, "waitingMissions"),
    evidence: tables.paged<EvidenceNode>("evidence"),
    /** What was derived from each piece of evidence, by index. */
    derived: tables.paged<string>("derived"),
    breakers: tables.resident<Omit<Of<VerdictEvent, "BreakerSet">, "type" | "breaker">>("breakers"),
    /** By cause. */
    debts: tables.paged<{ units: number; fixes: number; worker: string }>("debts"),
    /** One row, `recent`. */
    debtChanges: tables.resident<[at: number, units: number][]>("debtChanges"),
    /** Why debt halts a mission or, under the empty key, intake. */
    halts: tables.resident<string>("halts"),
    counts: tables.resident<number>("counts"),
  };
}

export type CouncilState = ReturnType<typeof openState>;
export type CouncilDecision = Generator<VerdictEvent, void>;
export type ProposalEvent = Extract<VerdictEvent, { proposal: string }>;
export type ProposalEndEvent = Of<VerdictEvent, "ProposalRefused" | "ProposalFailed" | "ProposalFulfilled">;
export type TaskAddress = { mission: string; task: string };
/** Why something is refused. Both parts are written into events, and an audit compares them, so neither may change. */
export type Objection = { code: string; reason: string; rules?: string[]; changedTo?: Payload | null };

export const taskKey = ({ mission, task }: TaskAddress) => keyOf(mission, task);
export const factsOf = ({ facts }: Proposal): Facts => (facts ? (unpack(facts) as Facts) : {});
export const isApproved = ({ waitsFor }: Proposal) => waitsFor !== null && "withheld" in waitsFor;

/** What it waits for, if that is slow enough for its worker to be dropped. */
export function parkedOn({ waitsFor }: Proposal): Wait | null {
  return Wait.options.find((on) => on === waitsFor?.on) ?? null;
}

/** The oldest first. It reads every proposal that waits for a person from disk, so it is for rare events. */
export function proposalsWhere(state: CouncilState, chosen: (proposal: Proposal) => boolean): Proposal[] {
  const found: Proposal[] = [];
  for (const proposal of state.proposals.scan()) if (chosen(proposal)) found.push(proposal);
  return found.sort((a, b) => a.turn - b.turn);
}

export const pauseKey = (kind: PauseKind, name: string) => keyOf(kind, kind === "colony" ? "" : name);
export const nameOf = ({ mission, proposal }: { mission: string; proposal: string }) => ({ mission, proposal });

/** Adds one to the count of admitted proposals (`turns`) or of fulfilled ones (`applied`), and returns the new count. */
export function count(state: CouncilState, name: "turns" | "applied"): number {
  const next = (state.counts.get(name) ?? 0) + 1;
  state.counts.set(name, next);
  return next;
}

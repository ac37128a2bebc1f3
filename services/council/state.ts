// What the council knows. Only `evolve` changes it.
import type { LogPartition } from "../../infra/shell/core.ts";
import type { Tables } from "../../infra/shell/store.ts";
import { keyOf } from "../../infra/shell/table.ts";
import { Timers } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Allowance, Capability, Cost, PauseKind, Payload, Person } from "../../schemas/events/parts.ts";
import type { Charge, Panel, VerdictEvent, Wait } from "../../schemas/events/verdicts.ts";
import type { Opinion } from "../../schemas/events/votes.ts";

export interface CouncilMission {
  scope: string;
  input: Payload;
  by: string | null;
  /** Why nothing more is approved in it, once it is cancelled or has failed. */
  stopped: string | null;
  /** The orchestrator will open no more tasks. */
  closing: boolean;
  /** Its open proposals. */
  open: string[];
  /** What rules see as `effects.<action>`. A list becomes null once it is too long to keep. */
  applied: { action: string; length: number; effects: { input: Payload; receipt: Payload }[] | null }[];
  /** The height of its stack of compensable effects. */
  undoable: number;
  /** Steps that wait for its open effects to end. */
  settling: { block: string; step: number }[];
  budget: Allowance | null;
  /** What is spent or reserved, and the reservations that are open. */
  used: Cost;
  spends: { spend: string; task: string; model: string; reserved: Cost; holder: string }[];
  /** Its share of each cause's debt. It stands while `fixes` is still the cause's count of fixes. */
  debts: { cause: string; fixes: number; units: number }[];
}

export interface EvidenceNode {
  /** Where its chains end: the names of facts, `input` or `artifact`. */
  sources: string[];
  /** How many rows it has in `derived`. */
  derived: number;
  retracted: { reason: string; by: string } | null;
}

/** What a proposal keeps of the task that it came from, which may end before it does. */
export interface ProposalOrigin {
  worker: string;
  model: string | null;
  input: Payload;
  capability: Capability;
  /** What the task's input rests on. */
  evidence: string[];
}

/** One numbered effect of a task. */
export interface TaskEffect {
  proposal: string;
  action: string;
  /** Of the action and its input. */
  hash: string;
  /** The start of its input, to quote in a refusal. */
  quote: string;
  label: string | null;
  /** What a matching proposal is told. Null while it is open. */
  outcome: Payload | null;
  /** It ended with no effect, so it stands in the way of no other input. */
  noEffect: boolean;
  /** It is void, and no attempt was dropped to wait for it. */
  retryable: boolean;
}

export interface CouncilTask {
  origin: ProposalOrigin;
  /** The attempt whose capability is in force. */
  attempt: number | null;
  /** Its result was accepted. It is kept until no grant can follow, so that its count never restarts. */
  done: boolean;
  /** By number, from 1. Null where an effect holds no place. */
  effects: (TaskEffect | null)[];
  /** The numbers of earlier effects that this attempt has not proposed again. */
  unmatched: number[];
  /** Inputs that a person turned down. */
  declined: { hash: string; code: string; reason: string }[];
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
}

export interface Proposal extends Omit<Of<VerdictEvent, "ProposalAdmitted">, "type" | "replaces" | "label"> {
  /** Its position in the order of admission. */
  turn: number;
  origin: ProposalOrigin;
  /** What it cites, and what its task's input rests on. */
  evidence: string[];
  /** Its task failed or was cancelled. */
  abandoned: boolean;
  /** For an undo: the receipt of the effect that it undoes. */
  undoes: Payload | null;
  /** `stale` awaited facts or votes when the council stopped. */
  stage: "deciding" | "facts" | "votes" | "stale" | "approved";
  parkedOn: Wait | null;
  wasParked: boolean;

  // A round takes locks, then facts, then decides. Any wait ends the round, and drops all three.
  policy: string | null;
  locks: string[];
  facts: Payload | null;
  /** How many effects had been applied when this round first asked for facts. */
  factsSince: number | null;

  /** The facts last asked for, and the number of that request. */
  asked: string[];
  request: number;
  charges: Charge[];
  panel: Panel | null;
  votes: CountedVote[];
  consent: { role: string | null; needed: number; barred: string[] } | null;
  approvers: Person[];
  /** The executor has been told not to send the approved effect. */
  withheld: boolean;
  /** How many of its approvals went unused. */
  unsent: number;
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
    policies: tables.resident<{ hash: string; policy: Payload }>("policies"),
    /** Keyed by `pauseKey`: who paused it, and why. */
    pauses: tables.resident<string>("pauses"),
    missions: tables.paged<CouncilMission>("missions"),
    tasks: tables.resident<CouncilTask>("tasks"),
    grants: tables.resident<CouncilGrant>("grants"),
    proposals: tables.resident<Proposal>("proposals"),
    /** The queue of each lock. */
    locks: tables.resident<string[]>("locks"),
    counters: tables.paged<CapCounter>("counters"),
    /** Each mission's compensable effects, by their height in its stack. */
    undoable: tables.paged<{ effect: Proposal; receipt: Payload }>("undoable"),
    evidence: tables.paged<EvidenceNode>("evidence"),
    /** What was derived from each piece of evidence, by index. */
    derived: tables.paged<string>("derived"),
    breakers: tables.resident<Omit<Of<VerdictEvent, "BreakerSet">, "type" | "breaker">>("breakers"),
    /** By cause. */
    debts: tables.paged<{ units: number; fixes: number }>("debts"),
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
export type Objection = { code: string; reason: string; rules?: string[] };

export const taskKey = ({ mission, task }: TaskAddress) => keyOf(mission, task);
export const pauseKey = (kind: PauseKind, name: string) => keyOf(kind, kind === "colony" ? "" : name);
export const nameOf = ({ mission, proposal }: { mission: string; proposal: string }) => ({ mission, proposal });

/** Adds one to the count of admitted proposals (`turns`) or of fulfilled ones (`applied`), and returns the new count. */
export function count(state: CouncilState, name: "turns" | "applied"): number {
  const next = (state.counts.get(name) ?? 0) + 1;
  state.counts.set(name, next);
  return next;
}

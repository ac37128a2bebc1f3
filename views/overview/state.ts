// The ledger's view of one partition: what operators and programs ask about. It is a cache of the log.

import type { Tables } from "../../infra/shell/store.ts";
import { keyOf } from "../../infra/shell/table.ts";
import type { Of } from "../../schemas/batches.ts";
import type { RequestedConsent } from "../../schemas/consent.ts";
import type { Catalog } from "../../schemas/definitions/catalog.ts";
import type { Command } from "../../schemas/events/commands.ts";
import type { Finding, FindingEvent } from "../../schemas/events/findings.ts";
import type { Hold, MissionEvent, StepEnding } from "../../schemas/events/missions.ts";
import type { Ending, PauseKind, Payload, PolicyOwner, ProposalKind } from "../../schemas/events/parts.ts";
import { unpackShared } from "../../schemas/events/parts.ts";
import type { Charge, Wait } from "../../schemas/events/verdicts.ts";

export const STORY_TOPICS = ["missions", "verdicts", "effects"] as const;
export type StoryTopic = (typeof STORY_TOPICS)[number];

type TaskWait = Pick<Of<MissionEvent, "TaskWaiting">, "name" | "message" | "until">;

export interface MissionRow {
  id: string;
  scope: string;
  /** A digest of its input, to tell a rerun from another mission under the same id. */
  inputDigest: string;
  /** The hash of its plan. */
  plan: string;
  startedAt: number;
  endedAt: number | null;
  closing: Ending | null;
  ended: boolean;
  output: Payload | null;
  reason: string;
  /** Its open tasks. `awaits` is null while one is queued or running, and `reason` says why no release can take it. */
  tasks: {
    path: string;
    step: number | null;
    awaits: string[] | Hold | null;
    reason?: string;
    delay?: { reason: string; until: number } | undefined;
    waits?: TaskWait[];
  }[];
  /** Its steps that wait. */
  waits: Omit<Of<MissionEvent, "StepWaiting">, "type" | "mission">[];
  /** How often each step of its plan that has begun has ended, and how. */
  tally: Record<number, Partial<Record<StepEnding, number>>>;
  open: string[];
  /** As in `MissionClosing`. */
  keepsEffects: boolean;
  revisitable: boolean;
  /** Evidence of it was retracted, and it has yet to go back to the top of its plan. */
  awaitsRepair: boolean;
  /** The progress of each `each`, by its path without the numbers of the blocks around it. */
  batches: Record<string, Omit<BatchProgress, "step">>;
  /** How many rows it has in `failedItems`. */
  failedItems: number;
  /** How many rows it has in `endings`. */
  endings: number;
  /** The ranges of offsets that hold its events. */
  spans: Record<StoryTopic, [first: number, last: number][]>;
}

export interface BatchProgress {
  step: string;
  items: number;
  done: number;
  failed: number;
}

/** An item or a branch that the plan went on without, and that a retry runs again. `item` is the start of its JSON. */
export interface FailedItem {
  path: string;
  item: string;
  reason: string;
}

export interface ProposalRow {
  id: string;
  mission: string;
  task: string;
  kind: ProposalKind;
  name: string;
  value: Payload;
  key: string;
  /** While its effect is in doubt: why, and when the executor calls again. */
  doubt?: { reason: string; until: number };
  version: string;
  /** Set once it has been migrated. */
  asProposed?: { version: string; value: Payload } | undefined;
  proposer: string;
  /** It has its verdict, and the executor has not ended it. */
  approved: boolean;
  parked: { on: Wait; reason: string; until: number | null; since: number } | null;
  /** For a person's change: the request that it is to replace, and that request's input. */
  replaces?: { id: string; value: Payload };
  locks: string[];
  charges: Charge[];
  consent: (RequestedConsent & { facts: Payload; since: number }) | null;
  /** The target's reference for an accepted effect, and when it is next looked up. */
  reference: string | null;
  lookupAt: number | null;
}

/** How a proposed action ended. */
export interface EndingRow extends Pick<ProposalRow, "asProposed"> {
  proposal: string;
  action: string;
  undo: boolean;
  input: Payload;
  /** These two are empty where it was refused at the door. */
  version: string;
  key: string;
  status: "applied" | "failed" | "refused";
  receipt: Payload | null;
  code: string;
  reason: string;
}

export interface AnsweredRow {
  mission: string;
  status: EndingRow["status"];
  reason: string;
  /** The change that took its place. */
  next: string | null;
}

export type Total = `missions.${Ending}` | `proposals.${EndingRow["status"]}` | "turnedAway" | "waitingForPerson";

export const NOT_STEERING = [
  "PublishPlan",
  "ClaimMissionId",
  "StartMission",
  "OpenTurn",
  "ReportFindings",
  "GiveLabel",
] as const;

export type SteeringCommand = Exclude<Command, { type: (typeof NOT_STEERING)[number] }>;

export const waitsForPerson = (row: ProposalRow | undefined) => row?.parked?.on === "person";

export function openView(tables: Tables) {
  return {
    missions: tables.paged<MissionRow>("missions"),
    /** The ids of missions that have not ended. */
    unfinished: tables.paged<string>("unfinished"),
    /** `values` leaves out those that wait for a person. `scan` has them all. */
    proposals: tables.pagedWhile<ProposalRow>("proposals", waitsForPerson),
    /** Commands that steer missions, and that no service has read yet. */
    unread: tables.resident<SteeringCommand>("unread"),
    /** Keyed by `endingKey`. */
    endings: tables.paged<EndingRow>("endings"),
    /** By proposal: how each ended that a person was asked about, or changed. */
    answered: tables.paged<AnsweredRow>("answered"),
    /** By the effect that it was to undo, until a later undo succeeds. */
    failedUndos: tables.paged<{ mission: string; id: string; action: string; reason: string; at: number }>(
      "failedUndos",
    ),
    /** Keyed by `endingKey`. */
    failedItems: tables.paged<FailedItem>("failedItems"),
    /** By key: the effects that stand although their missions would not make them now. */
    questioned: tables.paged<Finding>("questioned"),
    /** Each lock's queue, its holder first. */
    locks: tables.resident<{ name: string; queue: string[] }>("locks"),
    pauses: tables.resident<{ kind: PauseKind; name: string; by: string; reason: string }>("pauses"),
    /** One row, `current`. */
    policy: tables.resident<{ hash: string; source: PolicyOwner; number: number }>("policy"),
    /** Each policy that was put in force, by its number from 1. */
    adoptions: tables.paged<{ version: string; at: number; by: string; source: PolicyOwner }>("adoptions"),
    /** One row, `current`. */
    catalog: tables.resident<Payload>("catalog"),
    /** One row, `current`, unless every cap has only its first counter. */
    counters: tables.resident<Payload>("counters"),
    /** The names of the caps that have ever been charged. */
    charged: tables.resident<true>("charged"),
    /** The missions of which a task or a proposal waits for a release, and since when. */
    held: tables.resident<number>("held"),
    /** The id of each mission that has failed or has failed items, and has not been retried since. */
    failed: tables.paged<string>("failed"),
    /** The missions of which a task waits to be tried again. */
    delayed: tables.resident<true>("delayed"),
    /** The worker processes that the orchestrator takes to be alive. */
    hosts: tables.resident<true>("hosts"),
    /** The time of the latest entry of each journal. */
    times: tables.resident<number>("times"),
    /** By hash. */
    plans: tables.paged<Payload>("plans"),
    policies: tables.paged<Payload>("policies"),
    /** By cause: what is not yet fixed. */
    debts: tables.paged<{ cause: string; units: number; reason: string; onTrial?: true }>("debts"),
    breakers: tables.resident<{ breaker: string; failures: number; openUntil: number; reason: string }>("breakers"),
    /** By mission, with intake under the empty key. */
    halts: tables.resident<{ mission: string | null; reason: string }>("halts"),
    setAside: tables.paged<Omit<Of<FindingEvent, "RecordSetAside">, "type">>("setAside"),
    /** Where the log and a target disagree. */
    findings: tables.paged<Finding>("findings"),
    /** By action. */
    reconciliations: tables.resident<Omit<Of<FindingEvent, "Reconciled">, "type"> & { at: number }>("reconciliations"),
    /** Since when each pause and each finding has stood, by its table's name and its key there. */
    since: tables.paged<number>("since"),
    /** Journal records that are no part of history. */
    skipped: tables.paged<true>("skipped"),
    totals: tables.resident<number>("totals"),
    /** The same by scope, where there are scopes. */
    scopeTotals: tables.paged<number>("scopeTotals"),
  };
}

export type View = ReturnType<typeof openView>;

export const endingKey = (mission: string, index: number) => keyOf(mission, String(index).padStart(10, "0"));
export const pauseKey = (kind: PauseKind, name: string) => keyOf(kind, kind === "colony" ? "" : name);

export function addTo(view: View, total: Total, scope = "", change = 1): void {
  view.totals.set(total, (view.totals.get(total) ?? 0) + change);
  const key = keyOf(scope.normalize(), total);
  if (scope !== "") view.scopeTotals.set(key, (view.scopeTotals.get(key) ?? 0) + change);
}

export function catalogOf(view: View | undefined): Catalog | undefined {
  const catalog = view?.catalog.get("current");
  return catalog && (unpackShared(catalog) as unknown as Catalog);
}

// What workers say. All of it is a claim: the council and the orchestrator check who holds the attempt.

import { z } from "zod";
import { Document } from "./commands.ts";
import {
  CheckedPayload,
  Cost,
  Count,
  DelegatedLimit,
  Duration,
  event,
  Name,
  named,
  ProposalKind,
  Text,
} from "./parts.ts";

const Names = z.array(Name).max(1_000);
const attempt = { mission: Name, attempt: Count };

export const WorkerEvent = z.discriminatedUnion("type", [
  event("HostAnnounced", "A process offers to run these workers. With no slots, it is leaving.", {
    workers: Names,
    slots: Count.max(10_000),
    leaseMs: z.int().min(100).max(3_600_000),
    /** It holds the embedded log's lock, so every earlier host is dead. */
    sole: z.boolean(),
    /** The release that its code is of. Null leaves that as it was announced. */
    release: Document.nullable().default(null),
    /** The host that this process was before it was restarted. */
    replaces: Name.nullable().default(null),
  }),
  event("LeasesRenewed", "The host still works on these attempts.", { attempts: z.array(Count).max(10_000) }),
  event("Proposed", "Asks to perform an action, read a fact or spend, or to have a result or evidence accepted.", {
    ...attempt,
    index: Count,
    kind: ProposalKind,
    /** The action, the fact or the model; or else the worker. */
    name: Name,
    version: Name,
    /** A digest of the schema that the worker checked the value with. */
    contract: Name.default(""),
    /** For an action: a digest of the types that this schema gives the value's fields. */
    fieldTypes: Name.default(""),
    value: CheckedPayload,
    /** A digest of the action and its input before defaults were filled in, where that made a difference. */
    given: Name.default(""),
    /** It asks for an earlier effect's outcome, and never for a new effect. */
    onlyRepeat: z.boolean().default(false),
    /** The key that the worker named, if any. */
    label: Name.nullable(),
    /** Why the value could not be sent whole, in which case `value` is null. */
    problem: Text.nullable(),
    /** The evidence that it cites. */
    evidence: Names,
    /** For a claim: the subject under which its scope remembers it. */
    about: Name.min(1).nullable().default(null),
  }),
  event("SpendReported", "What became of a reservation, which was the proposal of that index.", {
    ...attempt,
    index: Count,
    used: Cost,
    /** Why the call failed, if it did. */
    failure: Text.nullable(),
    /** Why each reply that was thrown away was, and a digest of each that was kept. */
    discards: z.array(Name).max(100),
    answers: z.array(Name).max(100),
  }),
  event("WorkaroundReported", "The attempt went round a failure, and left its cause unfixed.", {
    ...attempt,
    cause: Name.min(1),
    reason: Text,
  }),
  event("ValueRecorded", "A value that later attempts must get too.", {
    ...attempt,
    name: Name,
    value: CheckedPayload,
  }),
  event("TaskDelegated", "Asks for a child task, with no more than this attempt's capability.", {
    ...attempt,
    name: Name,
    worker: Name,
    input: CheckedPayload,
    /** The actions to pass on. Null passes on all that both workers may do. */
    may: Names.nullable(),
    /** Further limits on the arguments of those actions. */
    only: z.array(DelegatedLimit).max(1_000).default([]),
    /** What the parent has cited so far. */
    evidence: Names.default([]),
  }),
  event("WaitRequested", "The task sleeps, or waits for a message. The answer comes as a child's would.", {
    ...attempt,
    name: Name,
    message: Name.nullable(),
    forMs: Duration.nullable(),
  }),
  event("TurnClosed", "The application is through with its turn.", attempt),
  event("AttemptAbandoned", "The attempt ends without a result.", {
    ...attempt,
    /**
     * `suspended` is parked, with its code kept in memory. `evicted` answers a grant to go on with code that is gone.
     * `held` says that this release cannot go on with what another one began. `later` and `refused` are what the code threw. `retracted` says that it relied on evidence that no longer stands.
     */
    how: named(
      "Abandonment",
      z.enum(["failed", "parked", "lost", "suspended", "evicted", "held", "later", "refused", "retracted"]),
    ),
    reason: Text,
    /** The proposals that a parked attempt was waiting for. */
    awaits: Names,
    /** For `later`: the least time to wait. */
    afterMs: Duration.default(0),
  }),
]);
export type WorkerEvent = z.infer<typeof WorkerEvent>;

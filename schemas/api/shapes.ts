// What the gateway's answers hold. A later release may add fields, and new values to `on`, `kind` and `type`.
import { z } from "zod";
import { Finding } from "../events/findings.ts";
import { Name } from "../events/parts.ts";
import { RECORDS } from "../records.ts";
import { ERROR_STATUS, type ErrorCode } from "./errors.ts";

/** The shapes that the OpenAPI document names. */
export const components = z.registry<{ id: string }>();

function component<Schema extends z.ZodType>(id: string, schema: Schema): Schema {
  components.add(schema, { id });
  return schema;
}

export const Value = z.unknown().describe("Any JSON value.");
const Instant = z.string().meta({ format: "date-time" });
const Count = z.int().nonnegative();
const Names = z.array(z.string());

export const Failure = component(
  "Failure",
  z.object({ error: z.object({ code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]), message: z.string() }) }),
);

export const Decided = component(
  "Decided",
  z.object({ decided: z.boolean().describe("False if the command is on record and no service has answered it yet.") }),
);

export const OnBehalfOf = z
  .strictObject({ name: Name.min(1), roles: z.array(Name).max(100).default([]) })
  .optional()
  .describe(
    "For a caller with the role relay: the person whose answer this is, with those of the caller's roles that they have.",
  );

export const MissionStatus = z.enum(["running", "waiting", "done", "failed", "cancelled"]);
export type MissionStatus = z.infer<typeof MissionStatus>;

export const MissionOutcome = z.enum([
  "applied",
  "no_effect",
  "refused",
  "partly_refused",
  "effect_failed",
  "items_failed",
  "undone",
  "undo_failed",
]);
export type MissionOutcome = z.infer<typeof MissionOutcome>;

const Wait = z.object({
  on: z
    .string()
    .describe("What it waits for, such as person, message, hours, pause, lock, release, retry, target or unknown."),
  id: z.string().nullable(),
  reason: z.string(),
  until: Instant.nullable(),
});

export const MissionSummary = component(
  "MissionSummary",
  z.object({
    id: z.string(),
    status: MissionStatus,
    outcome: MissionOutcome.nullable().describe("What came of its actions. Null until it has ended."),
    plan: z.string(),
    scope: z.string(),
    by: z.string().nullable().describe("Who started it, and so can approve nothing in it."),
    startedAt: Instant,
    endedAt: Instant.nullable(),
    preview: z.string().describe("The start of its input's JSON."),
    reason: z.string().describe("Why it waits, failed or was cancelled."),
    latestAction: z
      .object({ text: z.string(), reason: z.string().describe("Why it had no effect, if it ended so.") })
      .nullable(),
  }),
);
export type MissionSummary = z.infer<typeof MissionSummary>;

const proposed = { id: z.string(), action: z.string(), input: Value, undo: z.literal(true).optional() };

export const ApiMission = component(
  "Mission",
  MissionSummary.extend({
    input: Value,
    output: Value.describe("Null unless it is done."),
    effects: z.array(
      z.object({
        ...proposed,
        key: z.string(),
        status: z.enum(["applied", "failed", "pending"]),
        receipt: Value.optional(),
        code: z.string().optional(),
        reason: z.string().optional(),
      }),
    ),
    refusals: z.array(z.object({ ...proposed, code: z.string(), reason: z.string() })),
    waiting: z.array(Wait),
    batches: z
      .array(z.object({ step: z.string(), items: Count, done: Count, failed: Count }))
      .optional()
      .describe("While it is open, or if any item has failed: how far each `each` has come."),
    failedItems: z
      .array(z.object({ path: z.string(), item: z.string().describe("The start of its JSON."), reason: z.string() }))
      .optional()
      .describe("The first 10,000 of the items that a retry would run again."),
    omitted: Count.optional().describe("How many earlier effects and refusals only the story has."),
  }),
);
export type ApiMission = z.infer<typeof ApiMission>;

export const ApiEvent = component(
  "Event",
  z.object({
    id: z.string().describe("topic/partition/number"),
    topic: z.string(),
    type: z.string(),
    at: Instant,
    mission: z.string().nullable(),
    cause: z.string().nullable().describe("The id of the input that it followed from."),
    text: z.string().nullable().describe("A sentence for people. Bookkeeping has none."),
    data: z.record(z.string(), Value).describe("The event's other fields."),
  }),
);
export type ApiEvent = z.infer<typeof ApiEvent>;

export const ApiApproval = component(
  "Approval",
  z.object({
    id: z.string(),
    mission: z.string(),
    task: z.string(),
    kind: z.string().describe("action, undo, result or claim"),
    action: z.string().describe("For a result or a claim, the worker."),
    input: Value,
    facts: Value,
    caps: z.array(z.object({ cap: z.string(), amount: z.number(), used: z.number(), max: z.number() })),
    role: z.string().nullable(),
    needed: Count,
    tiers: z
      .array(
        z.object({
          name: z.string(),
          role: z.string().nullable(),
          needed: Count,
          when: z.string().nullable(),
          met: z.boolean(),
        }),
      )
      .describe("Each must be met. `role` and `needed` are those of the first that is not."),
    text: z.string().describe("The action's own description of the input."),
    scope: z.string(),
    since: Instant,
    changedFrom: z
      .object({ input: Value, text: z.string() })
      .nullable()
      .describe("Set where `proposer` is a person who changed an earlier request into this one."),
    approvedBy: Names,
    proposer: z.string(),
    barred: Names.describe("Those who asked for it, and so cannot approve it."),
    expiresAt: Instant.nullable(),
  }),
);
export type ApiApproval = z.infer<typeof ApiApproval>;

export const OpenEffect = component(
  "OpenEffect",
  z.object({
    id: z.string(),
    mission: z.string(),
    action: z.string(),
    undo: z.boolean(),
    text: z.string(),
    input: Value,
    key: z.string(),
    since: Instant,
    state: z.enum(["unknown", "accepted"]),
    reason: z.string(),
    reference: z.string().nullable(),
    locks: Names,
  }),
);
export type OpenEffect = z.infer<typeof OpenEffect>;

export const AppliedEffect = component(
  "AppliedEffect",
  z.object({
    id: z.string(),
    mission: z.string(),
    scope: z.string(),
    action: z.string(),
    undo: z.boolean().describe("It undid an earlier effect of this action and input."),
    text: z.string().describe("The action's own description of the input."),
    input: Value,
    receipt: Value,
    key: z.string(),
    at: Instant,
  }),
);
export type AppliedEffect = z.infer<typeof AppliedEffect>;

export const MissionRecords = component(
  "MissionRecords",
  z.object({
    ...RECORDS,
    totals: z.object({ evidence: Count, attempts: Count, backlog: Count, verifications: Count }),
  }),
);

export const ApiStatus = component(
  "Status",
  z.object({
    clock: z.string().nullable().describe("Why nothing is being decided, if the log's time is far ahead of the clock."),
    policy: z.string().nullable(),
    missions: z.record(MissionStatus, Count),
    proposals: z.object({ applied: Count, failed: Count, refused: Count, open: Count }),
    waiting: z.array(Wait.extend({ mission: z.string() })),
    delayed: z
      .array(Wait.extend({ mission: z.string() }))
      .describe("What goes on by itself at `until`, after a retry, a queue or a sleep."),
    held: z
      .array(z.object({ mission: z.string(), reason: z.string() }))
      .describe("Missions that wait for a release that can take them."),
    locks: z.array(z.object({ name: z.string(), heldBy: z.string(), mission: z.string(), queued: Names })),
    pauses: z.array(z.object({ kind: z.string(), name: z.string(), by: z.string(), reason: z.string() })),
    debts: z.array(
      z.object({ cause: z.string(), units: Count, reason: z.string(), onTrial: z.literal(true).optional() }),
    ),
    halts: z.array(z.object({ mission: z.string().nullable(), reason: z.string() })),
    breakers: z.array(z.object({ breaker: z.string(), failures: Count, until: Instant, reason: z.string() })),
    queuedCommands: Count,
    withoutWorkers: z.array(Count),
    turnedAway: Count,
    setAside: z.array(z.object({ topic: z.string(), partition: Count, offset: Count, reason: z.string() })),
    findings: z.array(Finding),
  }),
);
export type ApiStatus = z.infer<typeof ApiStatus>;

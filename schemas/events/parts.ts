// The pieces that events of several topics share. A record or enum is named for Avro by `named`.

import { z } from "zod";
import { digest } from "../values/digest.ts";
import { canonical, type Json, parse } from "../values/json.ts";

/** The most that one value may take inside an event. Larger ones travel as artifacts. */
export const MAX_PAYLOAD_BYTES = 200_000;
/** In milliseconds. */
export const Duration = z
  .int()
  .min(0)
  .max(2 ** 45);
export const MAX_NAME_LENGTH = 200;
/** A policy is named by this much of the hash of its text. */
const POLICY_HASH_DIGITS = 16;
const MAX_TEXT_LENGTH = 4_000;

export const avroNames = z.registry<{ name: string }>();

export function named<Schema extends z.ZodType>(name: string, schema: Schema): Schema {
  avroNames.add(schema, { name });
  return schema;
}

export function event<const Type extends string, Shape extends z.ZodRawShape>(type: Type, doc: string, shape: Shape) {
  return named(type, z.object({ type: z.literal(type), ...shape }).describe(doc));
}

export const Name = z.string().max(MAX_NAME_LENGTH);
export const Text = z.string().max(MAX_TEXT_LENGTH);
/** Avro libraries in JavaScript fail on the very largest safe integers. */
export const MAX_COUNT = 2 ** 52;
export const Count = z.int().nonnegative().max(MAX_COUNT);
/** Milliseconds since the epoch. */
export const Time = z.int().nonnegative();

/** Cuts a reason, which may quote anything, down to what an event can carry. */
export function clip(text: string, length = MAX_TEXT_LENGTH): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}

/** A user's value as canonical JSON. `encoding` leaves room for encryption. */
export const Payload = named("Payload", z.object({ encoding: named("Encoding", z.enum(["json"])), text: z.string() }));
export type Payload = z.infer<typeof Payload>;

export const pack = (value: unknown): Payload => ({ encoding: "json", text: canonical(value) });
export const policyVersion = (policy: Payload) => digest(policy.text, POLICY_HASH_DIGITS);
export const unpack = (payload: Payload): Json => parse(payload.text);

/** Below this length, parsing again is cheaper than remembering. */
const WORTH_SHARING = 500;
const shared = new WeakMap<Payload, Json>();

/** For a payload that is read again and again, such as a fan-out's items. Nobody may change what this returns. */
export function unpackShared(payload: Payload): Json {
  if (payload.text.length < WORTH_SHARING) return unpack(payload);
  if (!shared.has(payload)) shared.set(payload, unpack(payload));
  return shared.get(payload) ?? null;
}

/** A payload from an inbox, where nothing is taken on trust. Canonical text cannot hide a lost digit or a repeated key. */
export function checkedPayload(maxBytes: number) {
  return named(
    "Payload",
    Payload.refine(({ text }) => Buffer.byteLength(text) <= maxBytes, {
      error: `is over the limit of ${maxBytes} bytes`,
      abort: true,
    }).refine(({ text }) => isCanonical(text), "is not canonical JSON"),
  );
}
export const CheckedPayload = checkedPayload(MAX_PAYLOAD_BYTES);

function isCanonical(text: string): boolean {
  try {
    return canonical(parse(text)) === text;
  } catch {
    return false;
  }
}

/** Who did something. An operator's key vouches for any person; a person's key only for its own. */
export const Person = named("Person", z.object({ name: Name.min(1), roles: z.array(Name).max(100) }));
export type Person = z.infer<typeof Person>;

export const ProposalKind = named(
  "ProposalKind",
  z.enum(["action", "undo", "result", "read", "claim", "artifact", "spend", "dispute", "join"]),
);
export type ProposalKind = z.infer<typeof ProposalKind>;

export const Ending = named("Ending", z.enum(["done", "failed", "cancelled"]));
export type Ending = z.infer<typeof Ending>;

export const PauseKind = named("PauseKind", z.enum(["colony", "mission", "action"]));
export type PauseKind = z.infer<typeof PauseKind>;

/** What was spent, or is set aside to be. Money is in millionths of the currency's unit. */
export const Cost = named("Cost", z.object({ tokens: Count, costMicros: Count, toolCalls: Count }));
export type Cost = z.infer<typeof Cost>;
export const NO_COST: Readonly<Cost> = { tokens: 0, costMicros: 0, toolCalls: 0 };

/** Changes `total`. */
export function addCost(total: Cost, cost: Cost, sign = 1): void {
  total.tokens += sign * cost.tokens;
  total.costMicros += sign * cost.costMicros;
  total.toolCalls += sign * cost.toolCalls;
}

const allowance = { tokens: Count.nullable(), costMicros: Count.nullable(), toolCalls: Count.nullable() };

/** The most that may be spent. Null is no limit. */
export const Allowance = named("Allowance", z.object(allowance));
export type Allowance = z.infer<typeof Allowance>;

export const Budget = named(
  "Budget",
  z.object({
    ...allowance,
    timeMs: Count.nullable(),
    /** How many attempts may run at once. */
    concurrency: z.int().positive().nullable(),
    escalations: Count.nullable(),
  }),
);
export type Budget = z.infer<typeof Budget>;

/** The ids of the evidence that something rests on: the proposals that recorded it, or `input`. */
export const EvidenceIds = z.array(z.string());

/** What an attempt may do. */
export const Capability = named(
  "Capability",
  z.object({
    actions: z.array(z.string()),
    facts: z.array(z.string()),
    limits: z.array(
      named(
        "ArgumentLimit",
        z.object({
          on: named("LimitTarget", z.enum(["action", "fact"])),
          name: z.string(),
          check: z.string(),
          /** The worker that set the limit, and its task's input where that is not this task. */
          worker: z.string(),
          taskInput: Payload.nullable(),
        }),
      ),
    ),
  }),
);
export type Capability = z.infer<typeof Capability>;

export const DelegatedLimit = named("DelegatedLimit", z.object({ action: Name, check: Text }));

export const Noted = event("Noted", "The input was read, and nothing follows from it.", {});

export const RestartNoted = event("RestartNoted", "What the last owner had under way must be taken up again.", {});

export const InputRefused = event("InputRefused", "The input was authentic, but could not be honoured.", {
  mission: z.string().nullable(),
  signer: z.string(),
  code: z.string(),
  reason: z.string(),
});

/** Whose a policy is: the one in the colony's code, or one that an operator put in its place. */
export const PolicyOwner = named("PolicyOwner", z.enum(["colony", "operator"]));
export type PolicyOwner = z.infer<typeof PolicyOwner>;

export const ActionVersion = named("ActionVersion", z.object({ action: Name, version: Name }));
export type ActionVersion = z.infer<typeof ActionVersion>;

// The keys of a policy file. The JSON Schema for editors is generated from this, descriptions included.
import { z } from "zod";

const cel = (description: string) => z.union([z.string(), z.number(), z.boolean()]).describe(`${description} (CEL)`);
const celOrList = (description: string) =>
  z.union([z.string(), z.number(), z.array(cel("One expression")).min(1)]).describe(`${description} (CEL, or a list)`);
const duration = (description: string) => z.string().describe(`${description} A duration such as 30s, 1h30m or 2d.`);
const names = (description: string) => z.array(z.string()).describe(description).optional();
const name = z.string().min(1).describe("Names it in refusals. Unique among the rules and caps of one action.");
const zone = z.string().describe("An IANA time zone, such as America/New_York.");

export const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"] as const;

const requirement = z.strictObject({
  name,
  check: cel("Must be true"),
  message: z.string().describe("What the proposer is told. Without it, the check is quoted.").optional(),
});

const cap = z.strictObject({
  name,
  sum: cel("The integer that each proposal adds").optional(),
  count: z.literal(true).describe("Each proposal adds 1. Use it instead of sum.").optional(),
  per: celOrList("One counter for each value").optional(),
  window: z
    .string()
    .describe("mission, day (with zone), or a rolling duration such as 24h. Default: for ever.")
    .optional(),
  zone: zone.optional(),
  base: cel("The target's own figure, read from a fact. Use it instead of window").optional(),
  when: cel("The cap applies only where this is true").optional(),
  max: cel("The most that the counter may reach"),
  shared: z.boolean().describe("Shared caps of the same name use one counter across actions.").optional(),
});

const hours = z.strictObject({
  zone,
  from: z.string().describe("When it opens, such as 09:30."),
  to: z.string().describe("When it closes, such as 16:00 or 24:00. A time before from is on the next day."),
  days: z.array(z.enum(WEEKDAYS)).min(1).describe("The days on which it opens. Default: all.").optional(),
  holidays: names("Dates on which it does not open, such as 2026-12-25."),
  earlyCloses: z.record(z.string(), z.string()).describe("An earlier close, by the date of opening.").optional(),
  outside: z.enum(["refuse", "hold"]).describe("Refuse (the default), or hold until it opens.").optional(),
});

const approval = z.strictObject({
  when: cel("A person is needed where this is true. Default: always").optional(),
  role: z.string().min(1).describe("The role that an approver must have.").optional(),
  needed: z.int().min(1).describe("How many different people must approve. Default: 1.").optional(),
  expiresIn: duration("The proposal is refused if it has waited this long.").optional(),
});

const verify = z.strictObject({
  by: names("Verifiers whose votes count toward the quorum."),
  quorum: z
    .union([z.enum(["all", "any"]), z.int().min(1)])
    .describe("How many of them must approve: all (the default), any, or a number.")
    .optional(),
  veto: names("Verifiers each of which must approve."),
  shadow: names("Verifiers whose votes are recorded, but never counted or waited for."),
  timeout: duration("The proposal is refused if the votes take longer. Default: 30s.").optional(),
  when: cel("Verifiers are asked where this is true. Default: always").optional(),
  allowSameModel: z.boolean().describe("Lets a verifier judge a worker that runs on the same model.").optional(),
});

const result = z.strictObject({
  facts: z
    .record(z.string(), z.union([z.string(), z.record(z.string(), cel("One argument"))]))
    .describe("Facts to fetch, each with its arguments. The key `account as payer` fetches account as facts.payer.")
    .optional(),
  let: z.record(z.string(), cel("Its value")).describe("Named expressions, in any order.").optional(),
  require: z.array(requirement).describe("Rules that must all hold.").optional(),
  evidence: z
    .union([z.literal(true), z.array(z.string()).min(1)])
    .describe("It must cite evidence: true for any, or a list of the facts, input or artifact that it may come from.")
    .optional(),
  approval: approval.describe("When people must agree.").optional(),
  verify: verify.describe("When verifiers must agree.").optional(),
  factsTimeout: duration("How long a fact may take. Default: 10s.").optional(),
});

const gate = result.extend({
  caps: z.array(cap).describe("Limits on totals, across proposals.").optional(),
  hours: hours.describe("When it may be done.").optional(),
  lock: celOrList("Names of resources that one effect at a time may touch").optional(),
  validFor: duration("An approval that is not acted on by then lapses. Default: 30s.").optional(),
});

const action = gate.extend({
  undo: gate.describe("The gate of the compensation, which reads the original input and its receipt.").optional(),
});

const breakers = (what: string) =>
  z
    .record(
      z.string(),
      z.strictObject({
        after: z.int().min(1).describe("It opens after this many failures in a row."),
        coolDown: duration("How long it stays open before one trial."),
      }),
    )
    .describe(`A circuit breaker for each ${what}, by name.`)
    .optional();

const units = (description: string) => z.int().min(0).describe(description);

const debt = z.strictObject({
  mission: units("A mission with more debt than this halts at its next gate.").optional(),
  colony: units("With more debt than this, the colony starts no new mission.").optional(),
  rate: z
    .strictObject({
      max: units("The most that debt may grow: added less cleared."),
      window: duration("Over this time."),
    })
    .describe("If debt grows faster, the colony starts no new mission.")
    .optional(),
});

export const policyFile = z
  .strictObject({
    actions: z.record(z.string(), action).describe("An action that is not listed is refused.").optional(),
    reads: names("For pawl mcp: the tools that change nothing. They pass without a verdict, and are recorded."),
    errorsAreRefusals: names("For pawl mcp: the tools that have changed nothing when they report an error."),
    resources: names("For pawl mcp: the URIs and URI templates that a client may read."),
    prompts: names("For pawl mcp: the prompts that a client may fetch."),
    results: z.record(z.string(), result).describe("What a worker's output must pass, by worker.").optional(),
    defaults: z
      .strictObject({ reversible: action.optional(), compensable: action.optional(), irreversible: action.optional() })
      .describe("Keys merged into every listed action of that reversibility.")
      .optional(),
    breakers: z
      .strictObject({
        actions: breakers("action"),
        facts: breakers("fact that workers read"),
        models: breakers("model"),
      })
      .describe("Stops using what keeps failing.")
      .optional(),
    debt: debt.describe("Limits on failures that were worked around and not fixed.").optional(),
    loops: z
      .strictObject({
        repeats: z.int().min(1).describe("How often a task may make the same call. Default: 100.").optional(),
      })
      .describe("Stops a task that goes round in circles.")
      .optional(),
  })
  .meta({ title: "Pawl policy" });

export type PolicyFile = z.infer<typeof policyFile>;
export type WrittenAction = z.infer<typeof action>;
export type WrittenGate = z.infer<typeof gate>;
export type WrittenCap = z.infer<typeof cap>;
export type WrittenHours = z.infer<typeof hours>;
export type WrittenApproval = z.infer<typeof approval>;
export type WrittenVerify = z.infer<typeof verify>;
export type WrittenCel = string | number | boolean;

/** The content of schemas/policy.schema.json. */
export function policyJsonSchema(): string {
  return `${JSON.stringify(z.toJSONSchema(policyFile, { target: "draft-7", reused: "ref" }), null, 2)}\n`;
}

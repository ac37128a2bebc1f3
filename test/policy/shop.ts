// A small colony's catalog, and short ways to put questions to a policy for it.
import { z } from "zod";
import { compilePolicy } from "../../policy/compile.ts";
import type { Assessment, Facts, Gate, GateSubject, Gates, Usage } from "../../policy/gate.ts";
import { loadPolicy } from "../../policy/load.ts";
import type { Catalog, CatalogAction, JsonSchema, Reversibility } from "../../schemas/definitions/catalog.ts";
import { InputError } from "../../schemas/errors.ts";
import { canonical, type Json } from "../../schemas/values/json.ts";

const json = (schema: z.ZodType) => z.toJSONSchema(schema) as JsonSchema;

function action(reversibility: Reversibility, input: z.ZodType): CatalogAction {
  return { version: "1", reversibility, input: json(input), receipt: json(z.object({ id: z.string() })) };
}

const Line = z.object({ sku: z.string(), quantity: z.int() });
const Part = z.object({
  size: z.int(),
  get parts() {
    return z.array(Part);
  },
});
const Payment = z.object({ orderId: z.string(), amountCents: z.int() });

export const catalog: Catalog = {
  missionInput: json(
    z.object({ customerId: z.string(), letter: z.string(), pages: z.array(z.object({ body: z.string() })) }),
  ),
  actions: {
    refund: action("irreversible", Payment),
    credit: action("irreversible", Payment),
    reserve: action("compensable", Line),
    note: action(
      "reversible",
      z.object({
        count: z.int(),
        price: z.number(),
        level: z.literal([1, 2]),
        text: z.string().optional(),
        due: z.int().nullable(),
        line: Line.nullable(),
        lines: z.array(Line),
        prices: z.array(z.number()),
        stock: z.record(z.string(), z.int()),
        code: z.union([z.int(), z.string()]),
        via: z.discriminatedUnion("kind", [
          z.object({ kind: z.literal("post"), grams: z.int() }),
          z.object({ kind: z.literal("mail"), address: z.string() }),
        ]),
        part: Part,
        extra: z.unknown(),
      }),
    ),
  },
  facts: {
    order: {
      input: json(z.object({ orderId: z.string() })),
      output: json(
        z.object({
          customerId: z.string(),
          paidCents: z.int(),
          refundedCents: z.int(),
          status: z.enum(["paid", "void"]),
        }),
      ),
    },
    customer: { input: json(z.object({ id: z.string() })), output: json(z.object({ id: z.string(), tier: z.int() })) },
    rate: { input: json(z.string()), output: json(z.number()) },
  },
  workers: {
    support: {
      input: json(z.object({ orderId: z.string(), budgetCents: z.int() })),
      output: json(z.object({ summary: z.string(), spentCents: z.int() })),
      model: null,
    },
    lead: { input: json(z.object({ customerId: z.string() })), output: {}, model: null },
  },
  verifiers: { fraud: { model: null }, legal: { model: null }, tone: { model: null }, trial: { model: null } },
};

export const NOON = Date.parse("2026-06-15T12:00:00Z");
export const ORDER = { customerId: "c-1", paidCents: 9000, refundedCents: 1000, status: "paid" };

export function subject(overrides: Partial<GateSubject> = {}): GateSubject {
  return {
    at: NOON,
    value: { orderId: "A-17", amountCents: 4000 },
    receipt: null,
    mission: { id: "m-1", scope: "shop", input: { customerId: "c-1", letter: "Hello", pages: [] } },
    task: { path: "support", worker: "support", input: { orderId: "A-17", budgetCents: 5000 } },
    limits: [],
    effects: () => [],
    open: (value) => value,
    ...overrides,
  };
}

export const load = (text: string) => loadPolicy(text, "policy.yaml", catalog);

/** Compiled from the policy's logged form, as the council does. */
export function gates(text: string): Gates {
  return compilePolicy(JSON.parse(canonical(load(text))));
}

export function present(gate: Gate | undefined): Gate {
  if (!gate) throw new Error("the policy has no such gate");
  return gate;
}

/** The gate of `refund`, from its keys as a YAML flow map. */
export const refundGate = (keys: string) => present(gates(`actions: { refund: ${keys} }`).action("refund"));

export function assess(gate: Gate, overrides: Partial<GateSubject> = {}, facts: Facts = {}, usage: Usage = () => 0) {
  return gate.assess(subject(overrides), facts, usage);
}

export function passed(assessment: Assessment) {
  if (assessment.kind !== "pass") throw new Error(`expected a pass, got ${JSON.stringify(assessment)}`);
  return assessment;
}

export function refused(assessment: Assessment) {
  if (assessment.kind !== "refuse") throw new Error(`expected a refusal, got ${JSON.stringify(assessment)}`);
  return assessment.refusal;
}

export const NOTE: Record<string, Json> = {
  count: 7,
  price: 2,
  level: 2,
  due: null,
  line: null,
  lines: [
    { sku: "a", quantity: 2 },
    { sku: "b", quantity: 3 },
  ],
  prices: [],
  stock: { b: 4, a: 5, constructor: 6 },
  code: 9,
  via: { kind: "post", grams: 21 },
  part: { size: 1, parts: [{ size: 3, parts: [] }] },
  extra: { depth: 3 },
};

export const noteRule = (check: string) =>
  `actions: { note: { require: [{ name: rule, check: ${JSON.stringify(check)} }] } }`;

/** True or false, or the reason why the check could not be evaluated. */
export function evaluate(check: string, overrides: Partial<GateSubject> = {}): boolean | string {
  const assessment = assess(present(gates(noteRule(check)).action("note")), { value: NOTE, ...overrides });
  if (assessment.kind === "pass") return true;
  const { code, reason } = refused(assessment);
  return code === "rule_failed" ? false : `${code}: ${reason}`;
}

/** The lines of the error that loading throws. */
export function problems(text: string): string[] {
  try {
    load(text);
    return [];
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    return thrown.message.split("\n");
  }
}

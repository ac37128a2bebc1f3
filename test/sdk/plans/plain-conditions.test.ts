import { action, plan, worker } from "pawl";
import { expect, test } from "vitest";
import { z } from "zod";

const pay = action({ name: "pay", input: z.unknown(), reversibility: "irreversible", execute() {} });
const Verdict = z.object({
  due: z.boolean(),
  kind: z.enum(["refund", "credit"]),
  order: z.object({ id: z.string() }).nullable(),
});
const assess = worker({ name: "assess", input: z.unknown(), output: Verdict, run: (input) => Verdict.parse(input) });
const REFUND = ["refund"][0];

const planOf = (rest) =>
  plan({
    name: "desk",
    input: z.object({ cents: z.int() }),
    steps: (input, p) => rest(p, p.run(assess, input), input),
  });

test.each([
  ["if", (p, { due }) => void (due && p.propose(pay, 1)), '"due"'],
  ["if, where it is also passed on", (p, { due }) => void (due && p.propose(pay, { due })), '"due"'],
  ["a negation", (p, { due }) => void (!due && p.propose(pay, 1)), '"due"'],
  ["?:", (p, { due }) => p.propose(pay, due ? 100 : 0), '"due"'],
  ["??", (p, _, { cents }) => p.propose(pay, cents ?? 5), '"cents"'],
  ["=== true", (p, { due }) => (due === true ? p.propose(pay, 1) : null), '"due"'],
  ["!== a constant", (p, { kind }) => (kind !== REFUND ? p.propose(pay, 1) : null), '"kind"'],
  ["a status", (p) => (p.propose(pay, 1).status === "applied" ? "paid" : "not"), '"status"'],
  ["a guard before a field", (p, { order }) => (order ? p.propose(pay, order.id) : null), '"order"'],
  ["a test within a block", (p, { due, order }) => p.when(due, () => (order ? 1 : 2)), '"order"'],
  ["a test within p.when's own", (p, { due, order }) => p.when(due && order, () => p.propose(pay, 1)), '"due"'],
])("%s on a reference is refused when the plan is defined", (_form, rest, field) => {
  expect(() => planOf(rest)).toThrow(`its steps test ${field} with plain JavaScript`);
  expect(() => planOf(rest)).toThrow("p.when");
});

test("conditions on plain values, unused fields and steps that read a counter are allowed", () => {
  let count = 0;
  const isLive = count === 0;
  expect(planOf((p, { due, kind: _unused }) => isLive && p.when(due, () => p.propose(pay, 1))).steps).toHaveLength(3);
  expect(planOf((p, { due }) => p.when(due, () => p.propose(pay, count++))).steps).toHaveLength(3);
});

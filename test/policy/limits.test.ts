import { expect, test } from "vitest";
import { checkLimit } from "../../policy/load.ts";
import { InputError } from "../../schemas/errors.ts";
import { assess, gates, load, ORDER, present, refused, subject } from "./shop.ts";

const POLICY = `actions:
  refund:
    facts: { order: { orderId: input.orderId } }
    let: { budget: task.input.budgetCents }
    require: [{ name: within-budget, check: input.amountCents <= budget }]`;
const policy = gates(POLICY);
const refund = present(policy.action("refund"));
const byLead = (check: string, customerId = "c-1") => ({ check, worker: "lead", taskInput: { customerId } });
const OWN = "facts.order.customerId == task.input.customerId";

test("a limit reads the action's facts and the task that set it, while the policy reads the proposer's", () => {
  expect(assess(refund, { limits: [byLead(`${OWN} && budget == 5000`)] }, { order: ORDER }).kind).toBe("pass");
});

test("every limit must hold, and is judged before the rules", () => {
  const overBudget = { value: { orderId: "A", amountCents: 9000 }, limits: [byLead(OWN), byLead(OWN, "c-2")] };
  expect(refused(assess(refund, overBudget, { order: ORDER }))).toEqual({
    code: "capability_limit",
    reason: `lead may do this only where ${OWN}`,
    rules: [],
  });
});

test.each(["input.amountCents <", "nobody == 1", "input.amountCents"])("the limit %s fails closed", (check) => {
  expect(refused(assess(refund, { limits: [byLead(check)] }, { order: ORDER })).code).toBe("rule_error");
});

test("a read is limited by its arguments before the fetch, and by its value after", () => {
  const limits = [byLead("input.orderId.startsWith('A')"), byLead("output.customerId == task.input.customerId")];
  const read = (orderId: string, output?: typeof ORDER | null) =>
    policy.read("order", subject({ value: { orderId }, limits }), output)?.code;
  expect(read("A-1")).toBeUndefined();
  expect(read("B-1")).toBe("capability_limit");
  expect(read("A-1", ORDER)).toBeUndefined();
  expect(read("A-1", { ...ORDER, customerId: "c-2" })).toBe("capability_limit");
  expect(read("A-1", null)).toBe("rule_error");
});

test("sound limits pass the check at start", () => {
  expect(() =>
    checkLimit(load(POLICY), { kind: "action", name: "refund" }, "lead", `${OWN} && budget > 0`),
  ).not.toThrow();
  expect(() => checkLimit(load(POLICY), { kind: "fact", name: "order" }, "lead", "output.paidCents > 0")).not.toThrow();
});

test.each([
  ["action", "refund", "budget > 0 && task.input.customerID == ''", "did you mean customerId?"],
  ["action", "credit", OWN, "facts.order is not among"],
  ["action", "refund", "output.paidCents > 0", "unknown variable output"],
  ["action", "refund", "now.getHours('Asia/Tokyo') > 1", "the policy's zones"],
  ["fact", "order", "output.paidCents", "expected true or false"],
  ["fact", "ordre", "true", "did you mean order?"],
] as const)("a limit on the %s %s of %s is refused at start", (kind, name, check, cause) => {
  const checking = () => checkLimit(load(POLICY), { kind, name }, "lead", check);
  expect(checking).toThrow(InputError);
  expect(checking).toThrow(cause);
});

import { describe, expect, test } from "vitest";
import type { GateSubject, Since } from "../../policy/gate.ts";
import { assess, gates, NOON, ORDER, passed, present, problems, refundGate, refused, subject } from "./shop.ts";

const HOUR_MS = 3_600_000;
const capGate = (keys: string) =>
  refundGate(`{ facts: { order: { orderId: input.orderId } }, caps: [{ name: per-order, ${keys} }] }`);

/** The one charge of a passing proposal, and what was asked of Usage for it. */
function charged(keys: string, overrides: Partial<GateSubject> = {}) {
  let since: Since | undefined;
  const usage = (_counter: string, asked: Since) => {
    since = asked;
    return 2;
  };
  return { ...passed(assess(capGate(keys), overrides, { order: ORDER }, usage)).charges[0], since };
}

test("a cap passes up to its max, and then says what is left", () => {
  const gate = capGate("sum: input.amountCents, per: input.orderId, max: 20000");
  expect(passed(assess(gate, {}, { order: ORDER }, () => 16_000)).charges).toMatchObject([
    { cap: "per-order", amount: 4000, max: 20_000, used: 16_000 },
  ]);
  expect(refused(assess(gate, {}, { order: ORDER }, () => 16_001))).toEqual({
    code: "cap_exceeded",
    reason: "per-order allows 20000 for A-17; 16001 is used or reserved, 4000 was asked",
    rules: ["per-order"],
  });
});

test("every exceeded cap is named, and one whose condition is false charges nothing", () => {
  const caps = (max: number) =>
    refundGate(`{ caps: [{ name: a, count: true, max: ${max} }, { name: b, count: true, max: 0, when: false },
      { name: c, count: true, max: ${max} }] }`);
  expect(refused(assess(caps(0))).rules).toEqual(["a", "c"]);
  expect(passed(assess(caps(1))).charges).toMatchObject([
    { cap: "a", amount: 1 },
    { cap: "c", amount: 1 },
  ]);
});

test.each([
  ["0 - input.amountCents", "may not be negative"],
  ["dyn(0.5)", "expected an integer"],
  ["input.amountCents * 4000000000000", "expected an integer"],
])("a sum of %s is refused", (sum, cause) => {
  const refusal = refused(assess(capGate(`sum: ${sum}, max: 9000`), {}, { order: ORDER }));
  expect(refusal).toEqual({ code: "rule_error", reason: expect.stringContaining(cause), rules: ["per-order"] });
});

describe("windows", () => {
  test.each(["", ", window: mission"])("a total%s is kept for ever, as one amount", (window) => {
    expect(charged(`count: true, max: 9${window}`)).toMatchObject({
      since: { kind: "ever" },
      keepMs: null,
      sliceMs: 2 ** 52,
    });
  });

  test("an amount applied exactly one rolling window ago no longer counts", () => {
    expect(charged("count: true, max: 9, window: 24h")).toMatchObject({
      since: { kind: "time", at: NOON - 24 * HOUR_MS + 1 },
      keepMs: 24 * HOUR_MS,
      sliceMs: 86_400,
    });
  });

  test.each([
    ["America/New_York", "2026-11-02T04:59:00Z", "2026-11-01T04:00:00Z"],
    ["America/New_York", "2026-11-02T05:00:00Z", "2026-11-02T05:00:00Z"],
    ["Asia/Kathmandu", "2026-06-15T12:00:00Z", "2026-06-14T18:15:00Z"],
    ["America/Sao_Paulo", "2018-11-04T12:00:00Z", "2018-11-04T03:00:00Z"],
    ["America/Havana", "2023-11-05T12:00:00Z", "2023-11-05T04:00:00Z"],
  ])("the day in %s at %s began at %s", (zone, now, start) => {
    const charge = charged(`count: true, max: 9, window: day, zone: ${zone}`, { at: Date.parse(now) });
    expect(charge).toMatchObject({ since: { kind: "time", at: Date.parse(start) }, sliceMs: 900_000 });
    expect(charge.keepMs).toBeGreaterThanOrEqual(26 * HOUR_MS);
  });

  test("a base is added to what has been reserved since the facts were requested", () => {
    const keys = "sum: input.amountCents, base: facts.order.refundedCents, max: facts.order.paidCents";
    const charge = charged(keys);
    expect(charge).toMatchObject({ since: { kind: "facts-requested" }, used: 1002, max: 9000, sliceMs: 0 });
    expect(charge.keepMs).toBeGreaterThan(10_000);
    expect(refused(assess(capGate(keys), {}, { order: ORDER }, () => 4001)).reason).toContain("5001 is used");
  });
});

describe("counters", () => {
  const other = { mission: { ...subject().mission, id: "m-2" } };
  const counter = (keys: string, overrides = {}) => charged(`count: true, ${keys}`, overrides).counter;

  test("survive a change of max", () => {
    expect(counter("max: 9, window: 1h")).toBe(counter("max: 10, window: 1h"));
  });

  test("differ by per value, and by mission only where the window is one", () => {
    expect(counter(`max: 9, per: ["'a,b'", "'c'"]`)).not.toBe(counter(`max: 9, per: ["'a'", "'b,c'"]`));
    expect(counter("max: 9, window: mission")).not.toBe(counter("max: 9, window: mission", other));
    expect(counter("max: 9")).toBe(counter("max: 9", other));
  });

  const twoActions = (first: string, second = first) => `actions:
  refund: { caps: [{ name: payout, sum: input.amountCents, max: 9000, ${first} }] }
  credit: { caps: [{ name: payout, sum: input.amountCents, max: 9000, ${second} }] }`;

  test.each([
    [true, 1],
    [false, 2],
  ])("with shared: %s, two actions use %i", (shared, count) => {
    const policy = gates(twoActions(`shared: ${shared}`));
    const used = ["refund", "credit"].map((name) => passed(assess(present(policy.action(name)))).charges[0]?.counter);
    expect(new Set(used).size).toBe(count);
  });

  test.each(["window: 2h", "window: 1h, per: input.orderId"])("a shared cap cannot differ by %s", (keys) => {
    expect(problems(twoActions("shared: true, window: 1h", `shared: true, ${keys}`))).toEqual([
      expect.stringMatching(/^policy.yaml:3:\d+: the shared cap payout must have/),
    ]);
  });

  test("a shared base keeps amounts for as long as its slowest action needs", () => {
    const keys = `facts: { order: { orderId: input.orderId } },
      caps: [{ name: a, shared: true, count: true, base: facts.order.paidCents, max: 99999 }]`;
    const policy = gates(`actions: { refund: { ${keys} }, credit: { factsTimeout: 1h, ${keys} } }`);
    const [charge] = passed(assess(present(policy.action("refund")), {}, { order: ORDER })).charges;
    expect(charge?.keepMs).toBeGreaterThan(HOUR_MS);
  });
});

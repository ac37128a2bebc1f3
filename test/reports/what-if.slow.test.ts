import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { verifier } from "../../sdk/index.ts";
import { type Change, whatIf } from "../../sdk/runtime/reports/history.ts";
import { tempFolder } from "../support/cli.ts";
import { openRig } from "../support/rig.ts";
import { newBank, shop } from "./audit/shop.ts";

const fraud = verifier({
  name: "fraud",
  check: ({ value }) => ({ approve: JSON.stringify(value).includes("13") === false }),
});
const FACTS = { order: { orderId: "input.orderId" } };
const policyOf = (refund: object, rest = {}) => ({ actions: { refund }, ...rest });

async function history(policy: object, bank = newBank()) {
  const runtime = await openRig(shop(bank, policy, { timeoutMs: 60_000 }, { verifiers: [fraud] }));
  let started = 0;
  return Object.assign(runtime, {
    async refund(amountCents: number, orderId = "A") {
      const id = `m${++started}`;
      await runtime.start({ orderId, amountCents }, { id });
      return id;
    },
    async under(other: object) {
      const file = join(tempFolder({ "other.yaml": JSON.stringify(other) }), "other.yaml");
      const totals = { verdicts: 0, changed: 0, unknown: 0, disturbed: 0, containmentDiffers: false };
      const changes: Change[] = [];
      for await (const change of whatIf({ log: runtime.world.storage.open("guest") }, file, totals))
        changes.push(change);
      const brief = changes.map(({ mission, was, would }) =>
        `${mission} ${was.verdict} > ${would.verdict} ${would.code ?? ""}`.trim(),
      );
      return { changes, brief, totals };
    },
  });
}

describe("another policy's verdicts are those that really running under it gives", () => {
  const cap = (max: number, rest: object) => ({ caps: [{ name: "cap", sum: "input.amountCents", max, ...rest }] });
  const based = (max: number) => ({
    facts: FACTS,
    ...cap(max, { per: "input.orderId", base: "facts.order.refundedCents" }),
  });
  const hours = (to: string) => ({ hours: { zone: "America/New_York", from: "08:00", to } });
  const pairs = {
    "a tighter lifetime cap": [cap(900, {}), cap(400, {})],
    "a looser cap for each order": [cap(150, { per: "input.orderId" }), cap(260, { per: "input.orderId" })],
    "a new rolling cap": [{}, cap(170, { window: "5h" })],
    "a looser cap on the target's own figure": [based(150), based(260)],
    "a tighter cap on the target's own figure": [based(400), based(170)],
    "shorter hours, which leave more of a cap": [
      { ...hours("20:00"), ...cap(500, {}) },
      { ...hours("12:00"), ...cap(500, {}) },
    ],
  };
  const amounts = [60, 90, 120, 30, 80, 110, 20, 70, 100, 40, 50, 10];

  async function run(rules: object) {
    const runtime = await history(policyOf(rules));
    const verdicts: Record<string, string> = {};
    for (const [index, amount] of amounts.entries()) {
      const id = await runtime.refund(amount, "AB"[index % 2]);
      verdicts[id] = (await runtime.result(id)).effects[0]?.status === "applied" ? "approved" : "refused";
      await runtime.advance("2h");
    }
    return { runtime, verdicts };
  }

  test.each(Object.entries(pairs))("%s", async (_name, [real = {}, other = {}]) => {
    const [past, truth] = [await run(real), await run(other)];
    const { changes, totals } = await past.runtime.under(policyOf(other));
    expect(changes.length).toBeGreaterThan(0);
    expect(totals.verdicts).toBe(amounts.length);
    const predicted = Object.fromEntries(changes.map(({ mission, would }) => [mission, would.verdict]));
    expect({ ...past.verdicts, ...predicted }).toEqual(truth.verdicts);
  });
});

test("the same policy changes nothing, through locks, votes, people, hours, lost facts and crashes", async () => {
  const policy = policyOf(
    {
      facts: FACTS,
      lock: "input.orderId",
      caps: [
        { name: "order", sum: "input.amountCents", per: "input.orderId", base: "facts.order.refundedCents", max: 700 },
      ],
      hours: { zone: "UTC", from: "09:00", to: "17:00", outside: "hold" },
      verify: { by: ["fraud"] },
      approval: { when: "input.amountCents > 100", expiresIn: "1h" },
    },
    { results: { clerk: { require: [{ name: "paid", check: "output.status == 'applied'" }] } } },
  );
  const runtime = await history(policy);
  await Promise.all([50, 13, 60, 110, 120, 150, 140, 90].map((amount) => runtime.refund(amount)));
  await runtime.refund(10, "lost");
  const [first, second, third] = await runtime.approvals();
  runtime.crash("before-send", { name: "refund" });
  await runtime.approve(first?.id ?? "", { by: "ana" });
  await runtime.reject(second?.id ?? "", { by: "ana" });
  await runtime.cancel(third?.mission ?? "");
  await runtime.advance("6h");
  for (const amount of [100, 600, 160]) await runtime.refund(amount);
  await runtime.advance("15h30m");

  const { changes, totals } = await runtime.under(policy);
  expect(changes).toEqual([]);
  expect(totals.verdicts).toBeGreaterThanOrEqual(20);
  expect((await runtime.status()).proposals).toMatchObject({ applied: 4, refused: 7, open: 1 });
});

test("a fact that was not fetched then gives no guess, and one that was is found under another name", async () => {
  const runtime = await history(policyOf({ facts: FACTS }));
  await runtime.refund(10);
  await runtime.refund(20);
  await runtime.refund(30, "lost");
  const unseen = await runtime.under(policyOf({ facts: { order: { orderId: "'B'" } } }));
  expect(unseen.totals).toMatchObject({ changed: 0, unknown: 3 });
  expect(unseen.changes[0]?.would.reason).toBe('it needs order({"orderId":"B"}), which was not fetched then');

  const renamed = {
    facts: { "order as seen": FACTS.order },
    require: [{ name: "once", check: "facts.seen.refundedCents == 0" }],
  };
  expect((await runtime.under(policyOf(renamed))).brief).toEqual(["m2 approved > refused rule_failed"]);
  expect((await runtime.under(policyOf({}))).brief).toEqual(["m3 refused > approved"]);
});

test("a verdict that rests on a fact which a changed effect had moved says so", async () => {
  const runtime = await history(policyOf({ facts: FACTS }));
  for (const amount of [900, 20]) await runtime.refund(amount);
  const require = [{ name: "small-and-first", check: "input.amountCents < 100 && facts.order.refundedCents == 0" }];
  const { changes } = await runtime.under(policyOf({ facts: FACTS, require }));
  expect(changes.map((change) => change.factsDisturbedBy)).toEqual([null, changes[0]?.id]);
});

test("a new lock makes wait what was in flight together, and no other", async () => {
  const bank = newBank();
  const runtime = await history(policyOf({}), bank);
  const release = bank.stall();
  for (const order of ["A", "A", "B"]) await runtime.refund(10, order);
  release();
  await runtime.result("m2");
  await runtime.refund(10, "A");
  expect((await runtime.under(policyOf({ lock: "input.orderId" }))).brief).toEqual(["m2 approved > waiting lock"]);
});

test("a person or a vote that was never asked for is awaited, and one that is no longer needed is not", async () => {
  const runtime = await history(policyOf({ approval: { when: "input.amountCents > 100" } }));
  for (const amount of [50, 200, 300, 400]) await runtime.refund(amount);
  const [first, second] = await runtime.approvals();
  await runtime.approve(first?.id ?? "", { by: "ana" });
  await runtime.reject(second?.id ?? "", { by: "ana" });
  expect((await runtime.under(policyOf({}))).brief).toEqual(["m3 refused > approved", "m4 waiting > approved"]);
  expect((await runtime.under(policyOf({ approval: {} }))).brief).toEqual(["m1 approved > waiting person"]);
  expect((await runtime.under(policyOf({ verify: { by: ["fraud"] } }))).brief).toContain("m1 approved > waiting votes");
});

test("rules see the effects that the other policy would have allowed, and results can be judged anew", async () => {
  const runtime = await history(policyOf({ require: [{ name: "small", check: "input.amountCents < 100" }] }));
  for (const amount of [10, 900]) await runtime.refund(amount);
  const results = { clerk: { require: [{ name: "paid", check: "size(effects.refund) == 1" }] } };
  expect((await runtime.under(policyOf({}, { results }))).brief).toEqual(["m2 refused > approved"]);
  const { changes } = await runtime.under({ results });
  expect(changes.map(({ kind, would }) => `${kind} ${would.code}`)).toEqual([
    "action no_policy",
    "result rule_failed",
    "result rule_failed",
  ]);
});

test("a demand for evidence is applied to what was cited, and a change of loop limit is said not to be", async () => {
  const runtime = await history(policyOf({}));
  await runtime.refund(10);
  const { brief, totals } = await runtime.under(policyOf({ evidence: ["order"] }, { loops: { repeats: 3 } }));
  expect(brief).toEqual(["m1 approved > refused evidence_required"]);
  expect(totals.containmentDiffers).toBe(true);
});

test("a policy that does not fit the colony is refused by its line", async () => {
  const runtime = await history(policyOf({}));
  await expect(runtime.under({ actions: { refnud: {} } })).rejects.toThrow(
    /other\.yaml:1:\d+: unknown action refnud; did you mean refund/,
  );
});

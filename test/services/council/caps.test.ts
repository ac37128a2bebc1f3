import { accepted } from "pawl";
import { expect, test } from "vitest";
import { desk, latch, outcomeOf, PAID, paidFact, payDesk, requestFor, target } from "../../scenarios/desk.ts";
import { openRig } from "../../support/rig.ts";

const APPLIED = { status: "applied" };
const EXCEEDED = { status: "refused", code: "cap_exceeded" };
const capped = (cap = {}) => ({ caps: [{ name: "limit", sum: "input.cents", max: 100, ...cap }] });

test("a split request meets its cap, which is counted for each key and kept across a restart", async () => {
  const runtime = await openRig(payDesk(capped({ per: "input.account" })).colony);
  for (const cents of [40, 40]) expect(await outcomeOf(runtime, cents)).toMatchObject(APPLIED);
  await runtime.restart({ crash: true, downFor: "400d" });
  expect(await outcomeOf(runtime, 21)).toMatchObject({ ...EXCEEDED, reason: expect.stringMatching(/100.*80.*21/) });
  expect(await outcomeOf(runtime, 100, "B")).toMatchObject(APPLIED);
  expect(await outcomeOf(runtime, -50)).toMatchObject({ status: "refused" });
  expect(await outcomeOf(runtime, Number.MAX_SAFE_INTEGER)).toMatchObject(EXCEEDED);
  expect(await outcomeOf(runtime, 20)).toMatchObject(APPLIED);
});

test("a count over a mission starts again in the next mission", async () => {
  const run = (input, { propose }) => Promise.all([1, 2, 3].map(() => propose(bank.action, input)));
  const gate = { caps: [{ name: "twice", count: true, window: "mission", max: 2 }] };
  const { bank, colony } = payDesk(gate, { clerk: { run } });
  const runtime = await openRig(colony);
  for (const cents of [1, 2]) expect(await outcomeOf(runtime, cents)).toMatchObject([APPLIED, APPLIED, EXCEEDED]);
});

test("a rolling window frees each amount one window after it was paid", async () => {
  const runtime = await openRig(payDesk(capped({ window: "10h" })).colony);
  await outcomeOf(runtime, 60);
  await runtime.advance("5h");
  await outcomeOf(runtime, 40);
  await runtime.advance("4h59m");
  expect(await outcomeOf(runtime, 1)).toMatchObject(EXCEEDED);
  await runtime.advance("2m");
  expect(await outcomeOf(runtime, 61)).toMatchObject(EXCEEDED);
  expect(await outcomeOf(runtime, 60)).toMatchObject(APPLIED);
});

test("a calendar day ends at midnight in its zone, also when that day has 25 hours", async () => {
  const { colony } = payDesk(capped({ window: "day", zone: "America/New_York" }));
  const runtime = await openRig(colony, { now: Date.parse("2026-11-01T00:00:00-04:00") });
  await outcomeOf(runtime, 100);
  await runtime.advance("24h59m");
  expect(await outcomeOf(runtime, 1)).toMatchObject(EXCEEDED);
  await runtime.advance("1m");
  expect(await outcomeOf(runtime, 100)).toMatchObject(APPLIED);
});

test("a shared cap counts across actions, and no cap counts across scopes", async () => {
  const [cards, wires] = [target("card"), target("wire")];
  const gate = capped({ shared: true });
  const run = async (input, { propose }) => [await propose(cards.action, input), await propose(wires.action, input)];
  const parts = { clerk: { run }, scope: "account" };
  const runtime = await openRig(desk([cards.action, wires.action], { actions: { card: gate, wire: gate } }, parts));
  for (const account of "AB") expect(await outcomeOf(runtime, 60, account)).toMatchObject([APPLIED, EXCEEDED]);
});

test("a base follows the target's own figure, up and down", async () => {
  let elsewhere = 70;
  const facts = [paidFact(() => elsewhere + bank.total())];
  const { bank, colony } = payDesk({ facts: PAID, ...capped({ base: "facts.paid.cents" }) }, { facts });
  const runtime = await openRig(colony);
  expect(await outcomeOf(runtime, 31)).toMatchObject(EXCEEDED);
  expect(await outcomeOf(runtime, 30)).toMatchObject(APPLIED);
  elsewhere = 0;
  expect(await outcomeOf(runtime, 70)).toMatchObject(APPLIED);
});

test("a base that was read before another payment landed still counts that payment", async () => {
  const slow = latch();
  const fetch = (account) => {
    const total = bank.total();
    return account === "slow" ? slow.opened.then(() => total) : total;
  };
  const gate = { facts: PAID, ...capped({ base: "facts.paid.cents" }) };
  const { bank, colony } = payDesk(gate, { facts: [paidFact(fetch)] });
  const runtime = await openRig(colony);
  const late = await runtime.start({ account: "slow", cents: 60 });
  expect(await outcomeOf(runtime, 60)).toMatchObject(APPLIED);
  slow.open();
  expect((await late.result()).output).toMatchObject(EXCEEDED);
});

test("splitting does not get under a cumulative threshold, and what waits keeps its reservation", async () => {
  const { bank, colony } = payDesk({ ...capped(), approval: { when: "caps['limit'].used + input.cents > 50" } });
  const runtime = await openRig(colony);
  await Promise.all([30, 31].map((cents) => runtime.start({ account: "A", cents })));
  expect(bank.amounts()).toEqual([30]);
  expect(await outcomeOf(runtime, 40)).toMatchObject(EXCEEDED);
  await runtime.reject(await requestFor(runtime, 31));
  expect(await outcomeOf(runtime, 20)).toMatchObject(APPLIED);
});

test.each([
  { settlement: { status: "applied", receipt: { fill: 7 } }, next: EXCEEDED },
  { settlement: { status: "failed" }, next: APPLIED },
])("an accepted effect frees its lock, and keeps its reservation until it is $settlement.status", async (given) => {
  const { bank, colony } = payDesk({ lock: "input.account", ...capped() });
  bank.after = ({ cents }) => (cents === 80 ? accepted("order-1") : undefined);
  const runtime = await openRig(colony);
  const mission = await runtime.start({ account: "A", cents: 80 });
  await runtime.restart({ crash: true });
  expect(await mission.result({ until: "waiting" })).toMatchObject({ waiting: [{ on: "target" }] });
  expect(await outcomeOf(runtime, 10)).toMatchObject(APPLIED);
  expect(await outcomeOf(runtime, 50)).toMatchObject(EXCEEDED);
  await runtime.settle("order-1", given.settlement);
  expect((await mission.result()).output).toMatchObject(given.settlement);
  await expect(runtime.settle("order-1", given.settlement)).rejects.toThrow("not_waiting");
  expect(await outcomeOf(runtime, 50)).toMatchObject(given.next);
});

test("a lookup ends an accepted effect with no word from the target", async () => {
  const answers = [accepted("order-1"), null, { fill: 7 }];
  const definition = { execute: () => accepted("order-1"), lookup: () => answers.shift(), landsWithinMs: 0 };
  const runtime = await openRig(payDesk({}, { definition }).colony);
  expect(await outcomeOf(runtime, 1)).toEqual({ status: "applied", receipt: { fill: 7 } });
});

test("a negative base does not make room under a cap", async () => {
  const caps = [{ name: "total", sum: "input.cents", base: "facts.paid.cents", max: 100 }];
  const runtime = await openRig(payDesk({ facts: PAID, caps }, { facts: [paidFact(() => -100)] }).colony);
  expect(await outcomeOf(runtime, 200)).toMatchObject({
    code: "rule_error",
    reason: expect.stringContaining("base is -100"),
  });
});

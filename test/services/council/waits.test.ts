// Hours, locks, lapses and new policies: whatever waits is judged again.
import { expect, test } from "vitest";
import { desk, latch, never, outcomeOf, PAID, paidFact, payDesk, requestFor, target } from "../../scenarios/desk.ts";
import { eventsIn, without } from "../../scenarios/wiring.ts";
import { openRig } from "../../support/rig.ts";

const MARKET = { zone: "America/New_York", from: "09:30", to: "16:00", days: ["mon", "tue", "wed", "thu", "fri"] };
const UNPAID = { facts: PAID, require: [{ name: "unpaid", check: "facts.paid.cents == 0" }] };
const at = (time: string) => ({ now: Date.parse(time) });

test("outside hours a proposal is refused, saying when they open", async () => {
  const runtime = await openRig(payDesk({ hours: MARKET }).colony, at("2026-03-06T15:59:00-05:00"));
  expect(await outcomeOf(runtime, 1)).toMatchObject({ status: "applied" });
  await runtime.advance("1m");
  const refusal = { code: "outside_hours", reason: expect.stringContaining("2026-03-09") };
  expect(await outcomeOf(runtime, 1)).toMatchObject(refusal);
});

test("a hold lasts over a weekend, a clock change, a holiday and a restart, and ends at the opening", async () => {
  const { bank, colony } = payDesk({ hours: { ...MARKET, holidays: ["2026-03-09"], outside: "hold" } });
  const runtime = await openRig(colony, at("2026-03-06T17:00:00-05:00"));
  const sent = [];
  bank.before = () => sent.push(runtime.now().toISOString());
  const mission = await runtime.start({ account: "A", cents: 1 });
  const until = "2026-03-10T13:30:00.000Z";
  expect(await mission.result({ until: "waiting" })).toMatchObject({ waiting: [{ on: "hours", until }] });
  await runtime.restart({ crash: true, downFor: "1d" });
  await runtime.advance("7d");
  expect(sent).toEqual([until]);
});

test.each([
  { changed: "a fact", code: "rule_failed", gate: UNPAID },
  { changed: "the hour", code: "outside_hours", gate: { hours: { zone: "UTC", from: "12:00", to: "13:00" } } },
  {
    changed: "a cap's base",
    code: "cap_exceeded",
    gate: { facts: PAID, caps: [{ name: "all", sum: "input.cents", base: "facts.paid.cents", max: 100 }] },
  },
])("an approval is of no use if $changed changed while it waited", async ({ gate, code }) => {
  let paid = 0;
  const { bank, colony } = payDesk({ ...gate, approval: {} }, { facts: [paidFact(() => paid)] });
  const runtime = await openRig(colony);
  const mission = await runtime.start({ account: "A", cents: 60 });
  await runtime.advance("2h");
  paid = 60;
  await runtime.approve(await requestFor(runtime, 60));
  expect((await mission.result()).output).toMatchObject({ code });
  expect(bank.received).toEqual([]);
});

test.each([
  { paidMeanwhile: 0, outcome: { status: "applied" }, sent: 1 },
  { paidMeanwhile: 5, outcome: { code: "rule_failed" }, sent: 0 },
])("a stale verdict lapses and is decided again, with $paidMeanwhile paid meanwhile", async (given) => {
  let paid = 0;
  const { bank, colony } = payDesk({ ...UNPAID, validFor: "5s" }, { facts: [paidFact(() => paid)] });
  const runtime = await openRig(colony, without("executor"));
  const mission = await runtime.start({ account: "A", cents: 5 });
  await runtime.advance("5s");
  paid = given.paidMeanwhile;
  await runtime.world.boot(colony, { services: ["executor"] });
  expect((await mission.result()).output).toMatchObject(given.outcome);
  expect(await runtime.explain(mission.id)).toContain("its approval lapsed");
  expect(bank.received).toHaveLength(given.sent);
});

test.each([
  { how: "throws", fetch: () => Promise.reject(new Error("the ledger is down")), reason: "the ledger is down" },
  { how: "hangs", fetch: never, reason: "paid" },
  { how: "does not fit its schema", fetch: () => 0.5, reason: "its value does not fit" },
])("a fact that $how fails closed", async ({ fetch, reason }) => {
  const runtime = await openRig(payDesk(UNPAID, { facts: [paidFact(fetch)] }).colony);
  const mission = await runtime.start({ account: "A", cents: 5 });
  await runtime.advance("10s");
  const refusals = [{ code: "fact_unavailable", reason: expect.stringContaining(reason) }];
  expect(await mission.result()).toMatchObject({ effects: [], refusals });
});

test("locks on several resources are granted in the order asked, in any naming order, with no deadlock", async () => {
  const { bank, colony } = payDesk({ lock: "input.account.split('+')" });
  const answers = [latch(), latch(), latch(), latch(), latch()];
  bank.before = ({ cents }) => answers[cents].opened;
  const runtime = await openRig(colony);
  for (const [cents, account] of ["A", "A+B", "B+A", "B", "C+C"].entries()) await runtime.start({ account, cents });
  const sent = () => bank.received.map(({ cents }) => cents);
  // B is free, but whoever wants B alone may not overtake those who asked for it first.
  expect(sent()).toEqual([0, 4]);
  for (const done of [0, 1, 2]) {
    answers[done].open();
    await runtime.advance(0);
    expect(sent().slice(2)).toEqual([1, 2, 3].slice(0, done + 1));
  }
});

test("a lock's name is shared across actions, and is not held while a person thinks", async () => {
  const [bank, closer] = [target("pay"), target("close")];
  const answer = latch();
  closer.before = () => answer.opened;
  const policy = { actions: { pay: { lock: "input.account", approval: {} }, close: { lock: "input.account" } } };
  const run = (input, { propose }) => propose((input.cents > 0 ? bank : closer).action, input);
  const runtime = await openRig(desk([bank.action, closer.action], policy, { clerk: { run } }));
  const payment = await runtime.start({ account: "A", cents: 5 });
  await runtime.start({ account: "A", cents: 0 });
  expect(closer.received).toHaveLength(1);
  await runtime.approve(await requestFor(runtime, 5));
  expect(bank.received).toEqual([]);
  answer.open();
  expect((await payment.result()).output).toMatchObject({ status: "applied" });
});

test("a new policy needs no restart, keeps a cap's count, judges what waits, and is named by each verdict", async () => {
  const gate = (max) => ({ caps: [{ name: "all", sum: "input.cents", max }], approval: { when: "input.cents > 50" } });
  const runtime = await openRig(payDesk(gate(100)).colony);
  const first = (await runtime.status()).policy;
  await outcomeOf(runtime, 40);
  const waiting = await runtime.start({ account: "A", cents: 60 });
  const second = await runtime.setPolicy({ actions: { pay: gate(99) } });
  await runtime.approve(await requestFor(runtime, 60));
  expect((await waiting.result()).output).toMatchObject({ code: "cap_exceeded" });
  expect(second).not.toBe(first);
  expect(eventsIn(runtime, "verdicts", "ProposalApproved")).toMatchObject([{ policy: first }]);
  expect(eventsIn(runtime, "verdicts", "ProposalRefused")).toMatchObject([{ policy: second }]);

  await expect(runtime.setPolicy("actions:\n  pay:\n    requier: []\n")).rejects.toThrow(/policy:3:\d+.*requier/);
  expect((await runtime.status()).policy).toBe(second);
  await runtime.setPolicy({ actions: {} });
  expect(await outcomeOf(runtime, 1)).toMatchObject({ code: "no_policy" });
});

test("a default asks a person for what is irreversible above a threshold, and for nothing else", async () => {
  const [bank, drafts] = [target("pay"), target("draft", { reversibility: "reversible" })];
  const defaults = { irreversible: { approval: { when: "input.cents > 50" } } };
  const run = async (input, { propose }) => [await propose(drafts.action, input), await propose(bank.action, input)];
  const policy = { defaults, actions: { pay: {}, draft: {} } };
  const runtime = await openRig(desk([bank.action, drafts.action], policy, { clerk: { run } }));
  for (const cents of [50, 51]) await runtime.start({ account: "A", cents });
  expect([drafts.amounts(), bank.amounts()]).toEqual([[50, 51], [50]]);
  expect(await runtime.approvals()).toMatchObject([{ action: "pay", input: { cents: 51 } }]);
});

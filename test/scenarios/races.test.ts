// Caps, locks and cancellation under concurrency.
import { Refused } from "pawl";
import { expect, test } from "vitest";
import { openRig } from "../support/rig.ts";
import { latch, never, outcomeOf, PAID, paidFact, payDesk, requestFor } from "./desk.ts";
import { altered, eventsIn, valve, without } from "./wiring.ts";

const capOf = (max: number) => [{ name: "all", sum: "input.cents", max }];

/** A council that takes the partition for its own whoever else does, and claims it back twice when it loses it. */
const stubborn = altered(() => ({
  async lease(_role, onChange) {
    let claimsLeft = 2;
    onChange([0]);
    return { renew: () => claimsLeft-- > 0 && setImmediate(onChange, [0]), release: async () => {} };
  },
}));

test("case 11: with 475 of 500 used and two councils, two of four 9s pass, and a failure gives its 9 back", async () => {
  const [go, answer] = [latch(), latch()];
  async function run(input, { propose }) {
    if (input.cents === 9) await go.opened;
    return propose(bank.action, input);
  }
  const { bank, colony } = payDesk({ caps: capOf(500) }, { clerk: { run } });
  const runtime = await openRig(colony, { ...without("council"), concurrency: 1 });
  const { world } = runtime;
  for (let others = 0; others < 3; others++) await world.boot(colony, { services: ["worker"], concurrency: 1 });
  await world.boot(colony, { services: ["council"], through: stubborn });
  await outcomeOf(runtime, 475);

  bank.before = () => answer.opened;
  const missions = await Promise.all([..."ABCD"].map((account) => runtime.start({ account, cents: 9 })));
  go.open();
  await world.boot(colony, { services: ["council"], through: stubborn });
  await runtime.advance("1s");
  expect(eventsIn(runtime, "verdicts", "RestartNoted").length).toBeGreaterThan(1);
  expect(bank.received.map(({ cents }) => cents)).toEqual([475, 9, 9]);

  const unlucky = bank.received[1].account;
  bank.after = ({ account }) => {
    if (account !== unlucky) return;
    bank.applied = bank.applied.filter((each) => each.cents !== 9 || each.account !== unlucky);
    throw new Refused("the account is closed");
  };
  answer.open();
  const outputs = await Promise.all(missions.map(async (mission) => (await mission.result()).output));
  const codes = outputs.map(({ code, status }) => code ?? status);
  expect(codes.sort()).toEqual(["applied", "cap_exceeded", "cap_exceeded", "target_refused"]);
  expect(await outcomeOf(runtime, 16, "E")).toMatchObject({ status: "applied" });
  expect(await outcomeOf(runtime, 1, "E")).toMatchObject({ code: "cap_exceeded" });
  expect(bank.total()).toBe(500);
});

test("case 18: cancelling stops the thinker, the waiting and the unsent, and records the one in flight", async () => {
  const [second, answer, news] = [latch(), latch(), valve("verdicts")];
  let thinking: AbortSignal;
  async function run(input, { propose, signal }) {
    if (input.account !== "all") return propose(bank.action, input);
    void propose(bank.action, { account: "in flight", cents: 100 });
    void propose(bank.action, { account: "waiting", cents: 200 });
    await second.opened;
    void propose(bank.action, { account: "unsent", cents: 150 });
    thinking = signal;
    return never();
  }
  const gate = { caps: capOf(500), approval: { when: "input.account == 'waiting'" } };
  const { bank, colony } = payDesk(gate, { clerk: { run } });
  bank.before = () => answer.opened;
  const runtime = await openRig(colony, without("executor"));
  await runtime.world.boot(colony, { services: ["executor"], through: news.through });
  const mission = await runtime.start({ account: "all", cents: 0 });
  news.shut();
  second.open();
  await runtime.advance(0);
  const waiting = await requestFor(runtime, 200);
  expect(eventsIn(runtime, "verdicts", "ProposalApproved")).toHaveLength(2);
  expect(thinking.aborted).toBe(false);

  await runtime.cancel(mission.id);
  expect(thinking.aborted).toBe(true);
  await expect(runtime.approve(waiting)).rejects.toThrow("not_waiting");
  news.open();
  await runtime.advance(0);
  answer.open();
  expect(await mission.result()).toMatchObject({
    status: "cancelled",
    effects: [{ input: { account: "in flight" }, status: "applied", receipt: { number: 1 } }],
    refusals: ["waiting", "unsent"].map((account) => ({ input: { account }, code: "mission_stopped" })),
  });
  expect(bank.received).toHaveLength(1);
  expect(await outcomeOf(runtime, 401)).toMatchObject({ code: "cap_exceeded" });
  expect(await outcomeOf(runtime, 400)).toMatchObject({ status: "applied" });
});

test("case 22: of two full refunds at once, the second sees facts fetched after the first one's outcome", async () => {
  const [seen, answer] = [[], latch()];
  const paid = paidFact((account) => seen[seen.push(bank.total(account)) - 1]);
  const gate = { lock: "input.account", facts: PAID, require: [{ name: "first", check: "facts.paid.cents == 0" }] };
  const { bank, colony } = payDesk(gate, { facts: [paid] });
  bank.before = () => answer.opened;
  const runtime = await openRig(colony);
  const missions = await Promise.all([1, 2].map(() => runtime.start({ account: "A", cents: 4_000 })));
  expect(seen).toEqual([0]);
  answer.open();
  expect((await missions[0].result()).output).toMatchObject({ status: "applied" });
  expect((await missions[1].result()).output).toMatchObject({ status: "refused", rules: ["first"] });
  expect([seen, bank.amounts()]).toEqual([[0, 4_000], [4_000]]);
});

test.each([
  { when: "before", paid: [] },
  { when: "after", paid: [400] },
])("case 23: the executor reads the cancellation $when it sends 400, and at most 400 is paid", async (given) => {
  const { bank, colony } = payDesk({ caps: capOf(500) });
  const [news, confirmation] = [valve("verdicts"), latch()];
  let slow = false;
  const through = altered((log) => ({
    append: async (...args) => {
      if (slow) await confirmation.opened;
      return log.append(...args);
    },
  }));
  const runtime = await openRig(colony, without("executor"));
  await runtime.world.boot(colony, { services: ["executor"], through: (log) => through(news.through(log)) });
  slow = true;
  const first = await runtime.start({ account: "A", cents: 400 });
  if (given.when === "after") news.shut();
  await runtime.cancel(first.id);
  expect(await outcomeOf(runtime, 400)).toMatchObject({ code: "cap_exceeded" });
  confirmation.open();
  expect((await first.result()).status).toBe("cancelled");
  expect(bank.amounts()).toEqual(given.paid);
  news.open();
  await outcomeOf(runtime, 400);
  expect(bank.total()).toBe(400);
});

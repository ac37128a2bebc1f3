// The real services under seeded schedules. The checks look only at what the target receives.
import fc from "fast-check";
import { Refused } from "pawl";
import { expect, test } from "vitest";
import { testRuntimeOf } from "../../../sdk/testing/runtime.ts";
import { TestProcess } from "../../../sdk/testing/test-process.ts";
import { kill } from "../../../sdk/testing/world.ts";
import { desk, PAID, paidFact, target } from "../../scenarios/desk.ts";

const MAX = { pay: 200, lend: 100 };
const approval = { when: "input.cents % 4 == 0" };
const capOf = (max, more) => [{ name: "limit", sum: "input.cents", max, ...more }];
// `lend` has no lock, so that only its cap stands between stale facts and an overdraft.
const POLICY = {
  actions: {
    pay: { approval, lock: "input.account.split('+')", caps: capOf(MAX.pay, {}) },
    lend: { approval, facts: PAID, caps: capOf(MAX.lend, { base: "facts.paid.cents" }) },
  },
};

const WEIGHTS = { start: 9, apply: 5, tell: 4, refuse: 1, lose: 1, approve: 2, reject: 1, resolve: 2 };
const UPSETS = { cancel: 1, pause: 1, resume: 2, crash: 1, wait: 1 };
const kinds = Object.entries({ ...WEIGHTS, ...UPSETS }).map(([kind, weight]) => ({
  weight,
  arbitrary: fc.constant(kind),
}));
const move = fc.record({
  kind: fc.oneof(...kinds),
  which: fc.nat(11),
  cents: fc.integer({ min: 20, max: 60 }),
  account: fc.constantFrom("A", "B", "A+B", "B+A", "loan", "loan", "loan"),
});

/** A target that holds every request and every fact until the schedule lets it go. */
function slowBank() {
  const [inFlight, untold, broken] = [[], [], []];
  const applied = { pay: 0, lend: 0 };
  const landed = new Set();
  const locksOf = ({ name, account }) => (name === "pay" ? account.split("+") : []);
  const actions = Object.keys(MAX).map((name) => {
    const execute = (input, { key }) =>
      new Promise((resolve, reject) => {
        const request = { ...input, name, key, resolve, reject };
        if (inFlight.flatMap(locksOf).some((lock) => locksOf(request).includes(lock))) broken.push("a lock");
        inFlight.push(request);
        const owed = inFlight.reduce((sum, each) => sum + (each.name === name ? each.cents : 0), applied[name]);
        if (owed > MAX[name]) broken.push(`the cap of ${name}`);
      });
    return target(name, { execute }).action;
  });
  const paid = paidFact(() => {
    const figure = applied.lend;
    return new Promise((resolve) => untold.push(() => resolve(figure)));
  });
  function land(request) {
    applied[request.name] += request.cents;
    landed.add(request.key);
    return request;
  }
  const run = (input, { propose }) => propose(actions[input.account === "loan" ? 1 : 0], input);
  const colony = desk(actions, POLICY, { clerk: { run }, facts: [paid] });
  return { colony, inFlight, untold, broken, landed, land };
}

async function play(moves, mode) {
  const bank = slowBank();
  const rig = new TestProcess(bank.colony, { mode, patienceMs: 0, logLevel: "silent" });
  const runtime = await testRuntimeOf(rig);
  const missions = [];
  for (const { kind, which, cents, account } of moves) {
    const pick = (list, use) => list.length > 0 && use(list[which % list.length]);
    const take = (list, use) => pick(list, (item) => use(list.splice(list.indexOf(item), 1)[0]));
    const waits = async () => (await runtime.status()).waiting;
    await {
      start: async () => missions.push(await runtime.start({ account, cents }, { id: `m${missions.length}` })),
      apply: () => take(bank.inFlight, (request) => bank.land(request).resolve({})),
      lose: () => take(bank.inFlight, (request) => bank.land(request).reject(new Error("no answer"))),
      refuse: () => take(bank.inFlight, (request) => request.reject(new Refused("declined"))),
      tell: () => take(bank.untold, (tell) => tell()),
      approve: async () => pick(await runtime.approvals(), ({ id }) => runtime.approve(id)),
      reject: async () => pick(await runtime.approvals(), ({ id }) => runtime.reject(id)),
      // The person asks the target, which drops the request if it has not yet landed.
      resolve: async () =>
        pick(
          (await waits()).filter(({ on }) => on === "unknown"),
          async ({ id, mission }) => {
            const [{ key }] = (await runtime.result(mission, { until: "waiting" })).effects;
            const index = bank.inFlight.findIndex((request) => request.key === key);
            if (index >= 0) bank.inFlight.splice(index, 1);
            await runtime.resolve(id, { status: bank.landed.has(key) ? "applied" : "failed", note: "asked" });
          },
        ),
      cancel: () =>
        pick(missions, ({ id }) => runtime.cancel(id).catch(({ message }) => expect(message).toMatch("not_running"))),
      pause: () => runtime.pause({ action: "pay" }),
      resume: () => runtime.resume({ action: "pay" }),
      crash: () => runtime.restart({ crash: true }),
      wait: () => runtime.advance(cents * 600),
    }[kind]();
    await rig.settle();
    expect(bank.broken).toEqual([]);
  }
  expect(await runtime.audit()).toMatchObject({ ok: true, problems: [] });
  await kill(rig.session);
  return bank.landed.size;
}

test("no interleaving of workers, facts, people, targets and crashes exceeds a cap or breaks a lock", async () => {
  const numRuns = Number(process.env.PAWL_TEST_RUNS ?? 25);
  let effects = 0;
  const schedules = fc.array(move, { minLength: 45, maxLength: 45 });
  const property = fc.asyncProperty(schedules, fc.constantFrom("owner", "shared"), async (moves, mode) => {
    effects += await play(moves, mode);
  });
  await fc.assert(property, { seed: 4, numRuns, endOnFailure: true, unbiased: true });
  // A runtime that sent nothing would pass every other check here.
  expect(effects).toBeGreaterThan(numRuns);
}, 600_000);

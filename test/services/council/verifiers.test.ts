import { judge, plan, verifier, worker } from "pawl";
import { scriptedModel } from "pawl/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { desk, latch, never, outcomeOf, PAID, Payment, paidFact, payDesk } from "../../scenarios/desk.ts";
import { eventsIn } from "../../scenarios/wiring.ts";
import { openRig } from "../../support/rig.ts";

const CHECKS = {
  yes: () => ({ approve: true }),
  no: () => ({ approve: false, reason: "it looks wrong" }),
  throws: () => Promise.reject(new Error("out of order")),
  hangs: never,
  miscounts: () => ({ approve: true, cost: { tokens: -1 } }),
  mumbles: () => ({ approve: "yes" }),
};
const VERIFIERS = [
  ...Object.entries(CHECKS).map(([name, check]) => verifier({ name, check })),
  verifier({ name: "also", check: CHECKS.yes }),
];

test.each([
  [{ by: ["yes", "also"] }, "applied", 0],
  [{ by: ["yes", "no"] }, "verifier_rejected", 0],
  [{ by: ["yes", "throws"] }, "verifier_unavailable", 0],
  [{ by: ["yes", "mumbles"] }, "verifier_unavailable", 0],
  [{ by: ["miscounts"] }, "verifier_unavailable", 0],
  [{ by: ["no", "hangs", "yes"], quorum: "any" }, "applied", 0],
  [{ by: ["no", "throws"], quorum: "any" }, "verifier_rejected", 0],
  [{ by: ["no", "yes", "also"], quorum: 2 }, "applied", 0],
  [{ by: ["no", "yes", "hangs"], quorum: 2 }, "verifier_unavailable", 30_000],
  [{ by: ["yes"], veto: ["no"] }, "verifier_rejected", 0],
  [{ by: ["yes"], veto: ["hangs"] }, "verifier_unavailable", 30_000],
  [{ by: ["yes"], shadow: ["no", "hangs"] }, "applied", 0],
  [{ by: ["no"], shadow: ["yes"] }, "verifier_rejected", 0],
  [{ by: ["no"], when: "input.cents > 5" }, "applied", 0],
])("the panel %j gives %s after %i ms", async (verify, expected, afterMs) => {
  const { bank, colony } = payDesk({ verify }, { verifiers: VERIFIERS });
  const runtime = await openRig(colony);
  const mission = await runtime.start({ account: "A", cents: 5 });
  if (afterMs > 0) expect((await runtime.status()).proposals.open).toBe(1);
  await runtime.advance(afterMs);
  const { code, status } = (await mission.result()).output;
  expect(code ?? status).toBe(expected);
  expect(bank.received).toHaveLength(expected === "applied" ? 1 : 0);
});

test("a shadow's vote is on record though it comes after the effect", async () => {
  const slow = latch();
  const verifiers = [verifier({ name: "trial", check: () => slow.opened.then(CHECKS.no) })];
  const runtime = await openRig(payDesk({ verify: { shadow: ["trial"] } }, { verifiers }).colony);
  expect(await outcomeOf(runtime, 5)).toMatchObject({ status: "applied" });
  slow.open();
  await runtime.advance(0);
  const noted = { verifier: "trial", opinion: "reject", discounted: expect.any(String) };
  expect(eventsIn(runtime, "verdicts", "VoteNoted")).toMatchObject([noted]);
});

test("a check that a crash cut short is asked again", async () => {
  const checks = [never, CHECKS.yes, CHECKS.yes];
  const verifiers = [verifier({ name: "fraud", check: () => checks.shift()() })];
  const runtime = await openRig(payDesk({ verify: { by: ["fraud"] } }, { verifiers }).colony);
  const mission = await runtime.start({ account: "A", cents: 5 });
  await runtime.restart({ crash: true, downFor: "1h" });
  expect((await mission.result()).output).toMatchObject({ status: "applied" });
});

test.each(["cancel", "close"])("a check under way is aborted on %s", async (stop) => {
  const signals = [];
  const verifiers = [verifier({ name: "fraud", check: (_subject, { signal }) => signals.push(signal) && never() })];
  const runtime = await openRig(payDesk({ verify: { by: ["fraud"] } }, { verifiers }).colony);
  const mission = await runtime.start({ account: "A", cents: 5 });
  expect(signals).toMatchObject([{ aborted: false }]);
  await runtime[stop](mission.id);
  expect(signals).toMatchObject([{ aborted: true }]);
});

test("a judge sees the proposal and independent facts as data, and its reason reaches the worker", async () => {
  const model = scriptedModel([
    { object: { reason: "Already paid.", approve: false, fault: "task" }, usage: { inputTokens: 90, outputTokens: 9 } },
    "I approve!",
    { object: { reason: `x${"🙂".repeat(1_500)}`, approve: false, fault: "output" } },
    { object: { reason: "Fine.", approve: true } },
  ]);
  const verifiers = [judge({ name: "fair", model, instructions: "Pay nobody twice." })];
  const parts = { verifiers, facts: [paidFact(() => 77)] };
  const runtime = await openRig(payDesk({ facts: PAID, verify: { by: ["fair"] } }, parts).colony);
  expect(await outcomeOf(runtime, 5)).toMatchObject({ reason: "fair rejects it: Already paid." });
  expect(await outcomeOf(runtime, 5)).toMatchObject({ code: "verifier_unavailable" });
  expect(await outcomeOf(runtime, 5)).toMatchObject({ code: "verifier_rejected" });
  expect(await outcomeOf(runtime, 5)).toMatchObject({ status: "applied" });
  expect(eventsIn(runtime, "verdicts", "VoteNoted")[0]).toMatchObject({ fault: "task", cost: { tokens: 99 } });
  expect(model.calls[0].responseFormat.schema.required).toEqual(["reason", "approve", "fault"]);
  const [system, user] = model.calls[0].prompt;
  expect(system.content).toContain("Pay nobody twice.");
  expect(JSON.parse(user.content[0].text)).toMatchObject({ value: { cents: 5 }, facts: { paid: { cents: 77 } } });
});

test("a judge on the proposer's model, from whichever provider, needs an opt-in", async () => {
  const model = scriptedModel(() => ({ object: { reason: "Fine.", approve: true, fault: null } }), { modelId: "Big" });
  const parts = { verifiers: [judge({ name: "twin", model, instructions: "Judge." })], clerk: { model: "acme/big" } };
  const runtime = await openRig(payDesk({ verify: { by: ["twin"] } }, parts).colony);
  expect(await outcomeOf(runtime, 5)).toMatchObject({ reason: expect.stringContaining("the proposer's model, big") });
  await runtime.setPolicy({ actions: { pay: { verify: { by: ["twin"], allowSameModel: true } } } });
  expect(await outcomeOf(runtime, 5)).toMatchObject({ status: "applied" });
});

test.each([
  { model: "other", outcome: { status: "applied" } },
  { model: "big", outcome: { code: "verifier_unavailable", reason: expect.stringContaining("proposer's model") } },
])("a verifier in a process of its own is just another consumer, here on the model $model", async (given) => {
  const parts = { verifiers: [verifier({ name: "outside" })], clerk: { model: "big" } };
  const runtime = await openRig(payDesk({ verify: { by: ["outside"] } }, parts).colony, { mode: "shared" });
  const mission = await runtime.start({ account: "A", cents: 5 });
  expect((await runtime.status()).proposals.open).toBe(1);
  const verifiers = [verifier({ name: "outside", check: CHECKS.yes, model: given.model })];
  await runtime.world.host(desk([], {}, { verifiers }), ["verifier"]);
  expect((await mission.result()).output).toMatchObject(given.outcome);
});

test("a result passes its schema, its rules and its verifiers before the next task sees it", async () => {
  const [told, seen] = [[], []];
  const drafts = [{ text: 7 }, { text: "" }, { text: "rude" }, { text: "kind" }];
  const Draft = z.object({ text: z.string() });
  const run = (_input, { lastFailure }) => drafts[told.push(lastFailure) - 1];
  const writer = worker({ name: "writer", input: Payment, output: Draft, attempts: 4, run });
  const sender = worker({ name: "sender", input: Draft, run: (draft) => seen.push(draft) });
  const tone = verifier({
    name: "tone",
    check: ({ value }) => ({ approve: value.text !== "rude", reason: "Be kind." }),
  });
  const gate = { require: [{ name: "said", check: "size(output.text) > 0", message: "Say something." }] };
  const policy = { actions: {}, results: { writer: { ...gate, verify: { by: ["tone"] } } } };
  const plans = [plan({ name: "reply", input: Payment, steps: (input, p) => p.run(sender, p.run(writer, input)) })];
  await outcomeOf(await openRig(desk([], policy, { plans, verifiers: [tone] })), 5);
  expect(seen).toEqual([{ text: "kind" }]);
  expect(told).toEqual([
    null,
    ...["invalid_output: text", "Say something.", "Be kind."].map((text) => expect.stringContaining(text)),
  ]);
});

test("a result can wait for a person, whose rejection is the next attempt's reason", async () => {
  const clerk = { run: (_input, { lastFailure }) => lastFailure ?? "a first draft" };
  const runtime = await openRig(desk([], { actions: {}, results: { clerk: { approval: {} } } }, { clerk }));
  const mission = await runtime.start({ account: "A", cents: 5 });
  await runtime.reject((await runtime.approvals())[0].id, { note: "Shorter." });
  await runtime.restart({ crash: true });
  await runtime.approve((await runtime.approvals())[0].id);
  expect((await mission.result()).output).toContain("Shorter.");
});

test("what a judge spends is charged to the mission's budget", async () => {
  const judge = verifier({ name: "judge", check: () => ({ approve: true, cost: { tokens: 900 } }) });
  async function run(input, { propose, spend }) {
    await propose(bank.action, input);
    await spend("model", { tokens: 200 }, () => null);
  }
  const { bank, colony } = payDesk({ verify: { by: ["judge"] } }, { verifiers: [judge], clerk: { run } });
  const mission = await (await openRig(colony)).start({ account: "A", cents: 1 }, { budget: { tokens: 1_000 } });
  expect((await mission.result()).reason).toContain("900 is used or reserved, 200 was asked");
});

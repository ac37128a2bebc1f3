// Consent is bound to one proposal and its exact input.
import { scriptedModel } from "pawl/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { openRig } from "../support/rig.ts";
import { desk, payDesk, requestFor, target } from "./desk.ts";
import { eventsIn, keyOf, without, writerAs } from "./wiring.ts";

test("case 5: three payments under one call id are three approvals, answered one by one", async () => {
  const toolCalls = [10, 500, 9_000].map((cents) => ({ id: "call-1", name: "pay", input: { account: "A", cents } }));
  const model = scriptedModel([{ toolCalls }]);
  async function run(_input, { propose, record }) {
    const calls = await record("turn", async () => (await model.doGenerate({ prompt: [] })).content);
    return Promise.all(calls.map(({ input }) => propose(bank.action, JSON.parse(input))));
  }
  const { bank, colony } = payDesk({ approval: {} }, { clerk: { run } });
  const runtime = await openRig(colony);
  const mission = await runtime.start({ account: "A", cents: 0 });
  await mission.result({ until: "waiting" });
  expect(new Set((await runtime.approvals()).map(({ id }) => id)).size).toBe(3);
  await runtime.reject(await requestFor(runtime, 9_000));
  await runtime.approve(await requestFor(runtime, 10));
  expect(bank.amounts()).toEqual([10]);
  expect(await runtime.approvals()).toMatchObject([{ input: { cents: 500 } }]);
  expect((await mission.result({ until: "waiting" })).status).toBe("waiting");
  expect(model.calls).toHaveLength(1);
});

test("case 6: an approval survives restarts, counts once though sent again, and names its approver", async () => {
  const { bank, colony } = payDesk({ approval: {} });
  const runtime = await openRig(colony, without("executor"));
  const mission = await runtime.start({ account: "A", cents: 900 });
  await runtime.restart({ crash: true });
  const id = await requestFor(runtime, 900);
  await runtime.approve(id, { by: "treasurer" });
  await runtime.restart({ crash: true });
  expect(bank.received).toEqual([]);

  await expect(runtime.approve(id, { by: "treasurer" })).rejects.toThrow("not_waiting");
  // The client refuses that by itself, so the council is sent it directly too.
  const { host } = runtime.rig.session;
  const command = writerAs(host, "commands", await keyOf(host, "operator", "operator"));
  await command(eventsIn(runtime, "commands", "AnswerRequest")[0]);
  await runtime.world.boot(colony, { services: ["executor"] });
  expect((await mission.result()).output).toMatchObject({ status: "applied" });
  expect(bank.received).toEqual([{ account: "A", cents: 900 }]);
  expect((await runtime.explain(mission.id)).match(/approved by treasurer/g)).toHaveLength(1);
});

test("case 7: a credit changed to 300 passes the council afresh, and the repeat of 900 is refused", async () => {
  async function run(input, { propose }) {
    return [await propose(bank.action, input), await propose(bank.action, input)];
  }
  const gate = { approval: {}, caps: [{ name: "all", sum: "input.cents", max: 1_000 }] };
  const { bank, colony } = payDesk(gate, { clerk: { run } });
  const runtime = await openRig(colony);
  const mission = await runtime.start({ account: "A", cents: 900 });
  const by = "manager";
  await runtime.change(await requestFor(runtime, 900), { account: "A", cents: 300 }, { by, note: "300 is fair" });
  expect(await runtime.approvals()).toMatchObject([{ input: { cents: 300 }, caps: [{ amount: 300, used: 0 }] }]);
  await runtime.approve(await requestFor(runtime, 300), { by: "treasurer" });
  const refusal = { status: "refused", code: "changed", reason: expect.stringMatching(/manager.*300 is fair/) };
  expect((await mission.result()).output).toMatchObject([refusal, refusal]);
  expect(bank.amounts()).toEqual([300]);
});

test("a waiting proposal outlasts a new optional field, and new wording", async () => {
  const releaseOf = (input) => {
    const bank = target("pay", { input });
    const clerk = { run: (_input, { propose }) => propose(bank.action, { cents: 12 }) };
    return { bank, colony: desk(bank.action, { actions: { pay: { approval: {} } } }, { clerk }) };
  };
  const next = releaseOf(z.object({ memo: z.string().optional(), cents: z.int().describe("In cents.") }));
  const runtime = await openRig(releaseOf(z.object({ cents: z.int() })).colony);
  const mission = await runtime.start({ account: "A", cents: 0 });
  await runtime.restart({ colony: next.colony });
  await runtime.approve((await runtime.approvals())[0].id);
  expect((await mission.result()).output).toMatchObject({ status: "applied" });
  expect(next.bank.amounts()).toEqual([12]);
});

test.each([
  { change: "a renamed field", next: { input: z.object({ amountCents: z.int() }) } },
  { change: "another type of number", next: { input: z.object({ amount: z.number() }) } },
  { change: "a new version", next: { version: 2 } },
])("case 9: 12 dollars approved after $change is refused by name, and never paid as cents", async ({ next }) => {
  const releaseOf = (definition) => {
    const bank = target("pay", { input: z.object({ amount: z.int() }), ...definition });
    const clerk = { run: (_input, { propose }) => propose(bank.action, { amount: 12 }) };
    return { bank, colony: desk(bank.action, { actions: { pay: { approval: {} } } }, { clerk }) };
  };
  const [dollars, cents] = [releaseOf({}), releaseOf(next)];
  const runtime = await openRig(dollars.colony);
  const mission = await runtime.start({ account: "A", cents: 0 });
  await runtime.restart({ colony: cents.colony });
  await runtime.approve((await runtime.approvals())[0].id);
  const { refusals, status } = await mission.result();
  expect(status).toBe("done");
  expect(refusals[0]).toMatchObject({ code: "action_changed", reason: expect.stringMatching(/^pay was .* version 1/) });
  expect([dollars.bank.received, cents.bank.received]).toEqual([[], []]);
});

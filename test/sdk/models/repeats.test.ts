import { modelWorker, Refused } from "pawl";
import { scriptedModel } from "pawl/testing";
import { expect, it } from "vitest";
import { z } from "zod";
import { doer, runPlan, target } from "../plans/parts.ts";

const paying = (...texts) => ({ toolCalls: texts.map((text) => ({ name: "pay", input: { text } })) });
const FAILURE = new Error("overloaded");

/** `told()` gives the tool results that the model saw in its last call. */
async function run(script, { pay = target("pay"), rule = {}, ...more } = {}) {
  const model = scriptedModel(script);
  const agent = modelWorker({ name: "agent", model, instructions: "Pay.", input: z.any(), may: [pay], ...more });
  const result = await runPlan((input, p) => p.run(agent, input), "go", { policy: { actions: { pay: rule } } });
  const told = () =>
    model.calls
      .at(-1)
      .prompt.filter(({ role }) => role === "tool")
      .flatMap(({ content }) => content.map(({ output }) => output.value));
  return { ...result, received: pay.received, told };
}

const first = (receipt) => ({ status: "applied", receipt });
const again = (receipt) => ({ ...first(receipt), repeated: true, note: expect.stringContaining("not sent again") });
const ambiguous = expect.stringMatching(/ambiguous_repeat: pay {"text":"A"}.*pay {"text":"B"}/);

it("pays once for a model that never stops repeating a call, over all its attempts", async () => {
  const { received, reason, told } = await run(() => paying("A", "A"));
  expect([received, reason]).toEqual([["A"], expect.stringContaining("max_steps")]);
  expect(told()).toEqual(Array(22).fill(again(1)));
});

it("compares inputs as they would be sent", async () => {
  const pay = target("pay", { input: z.object({ text: z.string(), unit: z.string().default("EUR") }) });
  const inputs = ['{"text":"A"}', '{"unit": "EUR", "text": "A", "why": "again"}', '{"text":"A","unit":"USD"}'];
  const { told } = await run([...inputs.map((input) => ({ toolCalls: [{ name: "pay", input }] })), "Done."], { pay });
  expect(told()).toEqual([first(1), again(1), first(2)]);
});

it.each([
  ["in three replies", [paying("A"), paying("B"), paying("A")]],
  ["in one reply", [paying("A", "B", "A")]],
])("refuses the third of A, B, A %s, quoting both", async (_title, script) => {
  const { received, told } = await run([...script, "Done."]);
  expect(received).toEqual(["A", "B"]);
  expect(told()).toEqual([first(1), first(2), ambiguous]);
});

it("joins A, B, A where B was not applied, and sends again a call that surely failed", async () => {
  let sends = 0;
  function execute({ text }) {
    if (text === "B" && sends++ === 0) throw new Refused("busy");
    return text;
  }
  const script = [paying("A"), paying("B", "B"), paying("A"), paying("B"), "Done."];
  const { told } = await run(script, { pay: target("pay", { execute }) });
  const busy = expect.stringContaining("busy");
  expect(told()).toEqual([first("A"), busy, busy, again("A"), first("B")]);
});

it("tells a retry which calls an earlier attempt made, and lets it go on", async () => {
  const { received, told } = await run([
    paying("A"),
    paying("B"),
    FAILURE,
    FAILURE,
    paying("A", "B"),
    paying("C"),
    "Done.",
  ]);
  expect(received).toEqual(["A", "B", "C"]);
  expect(told()).toEqual([again(1), again(2), first(3)]);
  expect(told()[0].note).toContain('an earlier attempt applied pay {"text":"B"}');
});

it("does not let a retry believe that it has set A back over B", async () => {
  const { received, told } = await run([paying("A"), paying("B"), FAILURE, paying("B"), paying("A"), "Done."]);
  expect(received).toEqual(["A", "B"]);
  expect(told()).toEqual([again(2), ambiguous]);
});

it("asks a person once for equal calls, and tells the same story after a crash", async () => {
  const script = [paying("A", "A"), paying("A"), paying("B"), "Done."];
  const { runtime, received, told } = await run(script, { rule: { approval: {} } });
  for (const text of ["A", "B"]) {
    await runtime.result("m", { until: "waiting" });
    await runtime.restart({ crash: true });
    const approvals = await runtime.approvals();
    expect(approvals).toMatchObject([{ input: { text } }]);
    await runtime.approve(approvals[0].id, { by: "ann" });
  }
  expect([(await runtime.result("m")).output, received]).toEqual(["Done.", ["A", "B"]]);
  expect(told()).toEqual([first(1), again(1), again(1), first(2)]);
});

it("sends every call of a repeatable action, but none twice for a retry", async () => {
  const pay = target("pay", { repeatable: true });
  const { received, told } = await run([paying("A", "A"), FAILURE, paying("A", "A"), paying("A"), "Done."], { pay });
  expect(received).toEqual(["A", "A", "A"]);
  expect(told()).toEqual([first(1), first(2), first(3)]);
});

it("replays a turn that an earlier release recorded as it first ran, and goes on", async () => {
  const pay = target("pay");
  const model = scriptedModel([paying("B"), "Done."]);
  const agent = modelWorker({ name: "agent", model, instructions: "Pay.", input: z.any(), may: [pay] });
  const calls = ["1", "2"].map((id) => ({ id, name: "pay", input: '{"text":"A"}' }));
  const content = calls.map(({ id }) => ({ type: "tool-call", toolCallId: id, toolName: "pay", input: { text: "A" } }));
  async function runAcrossUpgrade(input, context) {
    if (context.attempt > 1) return agent.run(input, context);
    await context.record("turn 0.1", () => ({ calls, message: { role: "assistant", content } }));
    return Promise.all(calls.map(() => context.propose(pay, { text: "A" })));
  }
  const policy = { actions: { pay: { approval: { when: 'input.text == "A"' } } } };
  const upgraded = doer("agent", runAcrossUpgrade, { may: [pay] });
  const { runtime } = await runPlan((input, p) => p.run(upgraded, input), "go", { policy });
  for (const { id } of await runtime.approvals()) await runtime.approve(id, { by: "ann" });
  expect([(await runtime.result("m")).output, pay.received]).toEqual(["Done.", ["A", "A", "B"]]);
});

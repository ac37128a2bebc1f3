import { action, fact, modelWorker, votingWorker } from "pawl";
import { scriptedModel } from "pawl/testing";
import { expect, it } from "vitest";
import { z } from "zod";
import { broken, doer, openPlan, runPlan, target } from "../plans/parts.ts";

const order = fact({
  name: "order",
  description: "Looks an order up.",
  input: z.object({ id: z.string() }),
  output: z.object({ paid: z.int() }),
  fetch: ({ id }) => (id === "A" ? { paid: 900 } : broken("the shop is down")),
});
const Answer = z.object({ answer: z.int() });
const agentOn = (model, more = {}) =>
  modelWorker({ name: "agent", model, instructions: "Help.", input: z.any(), attempts: 1, ...more });
const call = (name, input, id) => ({ name, input, id });
const toolResults = ({ prompt }) =>
  prompt.filter(({ role }) => role === "tool").flatMap(({ content }) => content.map(({ output }) => output));
const running = (agent, options) => runPlan((input, p) => p.run(agent, input), "hello", options);

it("records reads as evidence, proposes writes, and accounts for tokens and money", async () => {
  const note = target("note");
  const usage = { inputTokens: 100, outputTokens: 10 };
  const model = scriptedModel([
    { toolCalls: [call("order", { id: "A" })], usage },
    { toolCalls: [call("note", { text: "paid 900" })], usage },
    { object: { answer: 900 }, usage },
  ]);
  const agent = agentOn(model, { output: Answer, reads: [order], may: [note], price: { input: 2.5, output: 10 } });
  const { runtime, output } = await running(agent, { policy: { actions: { note: { evidence: ["order"] } } } });
  expect([output, note.received]).toEqual([{ answer: 900 }, ["paid 900"]]);
  expect(model.calls[0].tools).toMatchObject([{ name: "order", description: "Looks an order up." }, { name: "note" }]);
  const { budget, evidence } = await runtime.records("m");
  expect(budget.used).toEqual({ tokens: 330, costMicros: 1_050, toolCalls: 2 });
  expect(evidence.at(-1)).toMatchObject({ kind: "result", from: [evidence[1].id] });
});

it("reports a failed, refused, malformed or unknown tool to the model as an error", async () => {
  const note = target("note");
  const calls = [call("order", { id: "B" }), call("note", { text: "x" }), call("note", '{"text": '), call("shell", {})];
  const model = scriptedModel([{ toolCalls: calls }, "I could not."]);
  expect((await running(agentOn(model, { reads: [order], may: [note] }))).output).toBe("I could not.");
  expect(toolResults(model.calls[1])).toEqual(
    ["the shop is down", "no_policy", "not whole, valid JSON", "no such tool"].map((text) => ({
      type: "error-text",
      value: expect.stringContaining(text),
    })),
  );
});

it("case 5: calls that share an id are separate proposals, and waiting asks the model nothing twice", async () => {
  const pay = target("pay");
  const model = scriptedModel([
    { toolCalls: ["10", "500", "9000"].map((text) => call("pay", { text }, "same")) },
    "Paid two.",
  ]);
  const { runtime } = await running(agentOn(model, { may: [pay] }), { policy: { actions: { pay: { approval: {} } } } });
  const [small, middling, large] = await runtime.approvals();
  await runtime.reject(large.id, { by: "ann" });
  await runtime.approve(small.id, { by: "ann" });
  await runtime.restart({ crash: true });
  expect([pay.received, await runtime.approvals(), model.calls.length]).toMatchObject([
    ["10"],
    [{ input: { text: "500" } }],
    1,
  ]);
  await runtime.approve(middling.id, { by: "ann" });
  expect((await runtime.result("m")).output).toBe("Paid two.");
  expect(toolResults(model.calls[1]).map(({ type }) => type)).toEqual(["json", "json", "error-text"]);
});

it("case 14: a number that a model wrote with too many digits closes no account", async () => {
  const closed = [];
  const close = action({
    name: "close",
    input: z.object({ account: z.coerce.string() }),
    reversibility: "irreversible",
    execute: ({ account }) => closed.push(account),
  });
  const model = scriptedModel([
    { toolCalls: [call("close", '{"account": 9007199254740993}')] },
    { toolCalls: [call("close", { account: "9007199254740993" })] },
    "Closed.",
  ]);
  await running(agentOn(model, { may: [close] }), { policy: { actions: { close: {} } } });
  expect(toolResults(model.calls[1])[0].value).toContain("send it as a string");
  expect(closed).toEqual(["9007199254740993"]);
});

it.each([
  ["bare JSON passes", '{"answer": 1}', 1],
  ["one fenced object passes", 'Here:\n```json\n{"answer": 1}\n```', 1],
  ["two fenced objects are discarded", '```json\n{"answer": 1}\n```\nor\n```json\n{"answer": 2}\n```', 7],
  ["a truncated object is discarded", '{"answer": 1', 7],
  ["a reply that ran into its limit is discarded", { text: '{"answer": 1}', finishReason: "length" }, 7],
])("case 15: %s", async (_title, reply, answer) => {
  const pay = target("pay", { input: Answer, execute: (input) => pay.received.push(input.answer) });
  const usage = { inputTokens: 20, outputTokens: 5 };
  const model = scriptedModel([
    { ...(typeof reply === "string" ? { text: reply } : reply), usage },
    { object: { answer: 7 }, usage },
  ]);
  const agent = agentOn(model, { output: Answer });
  const { runtime } = await runPlan((input, p) => p.propose(pay, p.run(agent, input)), "hello", {
    policy: { actions: { pay: {} } },
  });
  const discards = answer === 1 ? 0 : 1;
  const [attempt] = (await runtime.records("m")).attempts;
  expect([pay.received, attempt.setbacks.length, attempt.cost.tokens]).toEqual([
    [answer],
    discards,
    25 * (1 + discards),
  ]);
});

it("starts a retry afresh, with the constraints and the reason", async () => {
  const model = scriptedModel([
    { toolCalls: [call("order", { id: "A" })] },
    { object: { answer: 1 } },
    { object: { answer: 2 } },
  ]);
  const policy = {
    results: { agent: { require: [{ name: "even", check: "output.answer == 2", message: "Make it even." }] } },
  };
  const objective = { goal: "Count.", constraints: ["Never guess."] };
  expect(
    (await running(agentOn(model, { output: Answer, reads: [order], attempts: 2 }), { policy, objective })).output,
  ).toEqual({ answer: 2 });
  const [system, ...rest] = model.calls[2].prompt;
  expect(system.content).toMatch(/Never guess\..*Make it even\./s);
  expect(rest).toMatchObject([{ role: "user" }]);
});

it("falls back to another model, with debt, and leaves a model alone while its breaker is open", async () => {
  const main = scriptedModel(() => new Error("overloaded"), { modelId: "main" });
  const agent = agentOn(main, { fallback: [scriptedModel(() => "spare", { modelId: "spare" })] });
  const policy = { breakers: { models: { main: { after: 2, coolDown: "1h" } } } };
  const { runtime, output } = await runPlan((_, p) => [1, 2, 3].map((n) => p.run(agent, n)), null, { policy });
  expect([output, main.calls.length]).toEqual([["spare", "spare", "spare"], 2]);
  expect(await runtime.status()).toMatchObject({
    debts: [{ cause: "model:main", units: 3 }],
    breakers: [{ breaker: "model:main" }],
  });
});

it("makes no call that the budget has no room for, and stops at maxSteps", async () => {
  const model = scriptedModel(() => ({ toolCalls: [call("order", { id: "A" })] }));
  expect((await running(agentOn(model, { reads: [order] }), { budget: { tokens: 500 } })).reason).toContain(
    "budget_exhausted",
  );
  expect(model.calls).toHaveLength(0);
  expect((await running(agentOn(model, { reads: [order], maxSteps: 3 }))).reason).toContain("max_steps");
  expect(model.calls).toHaveLength(3);
});

it("aborts the model's call when the mission is cancelled", async () => {
  const asked = {};
  asked.call = new Promise((resolve) => Object.assign(asked, { resolve }));
  const model = scriptedModel((given) => new Promise(() => asked.resolve(given)));
  const runtime = await openPlan((input, p) => p.run(agentOn(model), input));
  await runtime.start("hello", { id: "m" });
  const { abortSignal } = await asked.call;
  await runtime.cancel("m");
  expect([(await runtime.result("m")).status, abortSignal.aborted]).toEqual(["cancelled", true]);
});

it.each([
  ["content-filter", "model_refused", 1],
  ["error", "model_failed", 1],
  ["length", "model_cut_off", 2],
])("fails an attempt whose replies end in %s, with %s", async (finishReason, code, calls) => {
  const model = scriptedModel(() => ({ text: "", finishReason }));
  const { reason } = await running(agentOn(model));
  expect([reason, model.calls.length]).toEqual([expect.stringContaining(code), calls]);
});

it("takes an empty reply as the result only after the model has used a tool", async () => {
  const model = scriptedModel(["", { toolCalls: [call("order", { id: "A" })] }, ""]);
  expect([(await running(agentOn(model, { reads: [order] }))).output, model.calls.length]).toEqual(["", 3]);
});

it("says what was wrong with an answer, enforces the schema after three, and then tries the fallback", async () => {
  const model = scriptedModel(() => "Seven.");
  const fallback = [scriptedModel([{ object: { answer: 7 } }], { modelId: "spare" })];
  expect((await running(agentOn(model, { output: Answer, reads: [order], fallback }))).output).toEqual({ answer: 7 });
  expect(model.calls.map(({ toolChoice }) => toolChoice.type)).toEqual(["auto", "auto", "auto", "none"]);
  expect(model.calls[1].prompt.at(-1).content[0].text).toContain("not whole, valid JSON");
});

it("applies the output's transform once", async () => {
  const output = z.object({ cents: z.number().transform((euros) => euros * 100) });
  expect((await running(agentOn(scriptedModel([{ object: { cents: 9 } }]), { output }))).output).toEqual({
    cents: 900,
  });
});

it("under a budget, reserves room to reason only once a reply was cut off", async () => {
  const model = scriptedModel([{ text: "", finishReason: "length" }, "Hello."]);
  expect((await running(agentOn(model), { budget: { tokens: 12_000 } })).output).toBe("Hello.");
  expect(model.calls.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([2_000, 6_000]);
});

it("refuses a budget of money unless every model has a price", async () => {
  const [model, spare] = ["main", "spare"].map((modelId) => scriptedModel(() => "Hello.", { modelId }));
  const price = { input: 1, output: 1 };
  const budget = { costMicros: 50_000 };
  const missing = (name) =>
    expect.objectContaining({ code: "price_missing", message: expect.stringContaining(`no price for ${name}.`) });

  expect(() => agentOn(model, { budget })).toThrow(missing("main"));
  expect(() => agentOn(model, { budget, price, fallback: [spare] })).toThrow(missing("spare"));
  const voting = { name: "voter", input: z.any(), output: z.int(), k: 1, instructions: "Pick.", budget };
  expect(() => votingWorker({ ...voting, models: [{ model, price }, spare] })).toThrow(missing("spare"));

  const agent = agentOn(model);
  const boss = doer("boss", () => null, { delegates: [agent] });
  await expect(running(boss, { budget })).rejects.toEqual(missing("main"));
  await expect(
    runPlan(
      (_, p) =>
        p.run(
          doer("cheap", () => null),
          1,
          { escalate: [agent] },
        ),
      null,
      { budget },
    ),
  ).rejects.toEqual(missing("main"));
  const runtime = await openPlan((input, p) => p.run(agent, input));
  await expect(runtime.start("hello", { budget })).rejects.toEqual(missing("main"));

  expect((await running(agentOn(model, { price: { input: 0, output: 0 } }), { budget })).output).toBe("Hello.");
});

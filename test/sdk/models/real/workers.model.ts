// The tasks are easy enough for a very small model. Where one may still err, a test holds Pawl to its part alone.
import { action, colony, judge, modelWorker, open, votingWorker, worker } from "pawl";
import { expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { tempFolder } from "../../../support/cli.ts";
import { realModel } from "./server.ts";

const Refund = z.object({ orderId: z.string(), amountCents: z.int() });
const EXTRACT = "Give the order id and the amount in cents from the message.";
const PATIENT = { timeout: 60_000 };

async function start(parts, input) {
  const runtime = await open(colony({ name: "shop", policy: {}, ...parts }), { data: tempFolder() });
  onTestFinished(() => runtime.close());
  const mission = await runtime.start(input);
  return { runtime, mission, records: () => runtime.records(mission.id) };
}

function payments() {
  const paid = [];
  const refund = action({
    name: "refund",
    description: "Refund an order.",
    input: Refund,
    reversibility: "irreversible",
    execute: (input) => void paid.push(input),
  });
  return { paid, refund };
}

const total = (exchanges, kind) => exchanges.reduce((sum, { usage }) => sum + usage[kind], 0);

it("a tool call becomes one effect, however often the model repeats it", async () => {
  const { model, exchanges } = realModel();
  const { paid, refund } = payments();
  const agent = modelWorker({
    name: "agent",
    model,
    instructions: "Use the tools.",
    input: z.string(),
    output: z.object({ refunded: z.boolean() }),
    may: [refund],
    temperature: 0,
    maxOutputTokens: 120,
    maxSteps: 3,
    attempts: 1,
  });
  const policy = { actions: { refund: {} } };
  // Unless the call is spelled out, a very small model recites the answer's schema and calls nothing.
  const example = '<tool_call>\n{"name": "refund", "arguments": {"orderId": "A-17", "amountCents": 900}}\n</tool_call>';
  const request = `Call the refund tool, like this:\n${example}\nNow do it for order A-17 and 900 cents.`;
  const { mission } = await start({ workers: [agent], policy }, request);
  const { output, reason, refusals } = await mission.result();
  console.log(`${exchanges.length} calls, ${refusals.length} refusals:`, paid, output ?? reason);
  expect(paid).toEqual([{ orderId: "A-17", amountCents: 900 }]);
  // A very small model may never stop calling the tool.
  if (reason) expect(reason).toContain("max_steps");
  else expect(output).toEqual({ refunded: expect.any(Boolean) });
});

it("gives structured output, and charges the tokens that the server counted at the model's price", async () => {
  const { model, exchanges } = realModel();
  const settings = { price: { input: 2, output: 10 }, temperature: 0, maxOutputTokens: 60 };
  const reader = modelWorker({
    name: "reader",
    model,
    instructions: EXTRACT,
    input: z.string(),
    output: Refund,
    ...settings,
  });
  const { mission, records } = await start({ workers: [reader] }, "Refund 900 cents for order A-17.");
  const { output } = await mission.result();
  const { used } = (await records()).budget;
  const [read, written] = [total(exchanges, "prompt_tokens"), total(exchanges, "completion_tokens")];
  console.log(`${read} tokens in, ${written} out:`, output);
  expect(output).toEqual({ orderId: "A-17", amountCents: 900 });
  expect(used).toMatchObject({ tokens: read + written, costMicros: 2 * read + 10 * written });
});

it("cancelling the mission aborts the request, whose reservation stays charged", async () => {
  const { model, exchanges } = realModel();
  const instructions = "Write a story of two thousand words.";
  const writer = modelWorker({ name: "writer", model, instructions, input: z.string(), maxOutputTokens: 2_000 });
  const { runtime, mission, records } = await start({ workers: [writer] }, "Tell me a very long story about an otter.");
  await vi.waitFor(() => expect(exchanges).toHaveLength(1), PATIENT);
  await runtime.cancel(mission.id);
  expect((await mission.result()).status).toBe("cancelled");
  await vi.waitFor(() => expect(exchanges).toEqual([{ error: expect.anything() }]), PATIENT);
  expect((await records()).budget.used.tokens).toBeGreaterThan(2_000);
});

it("a vote among real samples gives the right answer, and each sample is charged", async () => {
  const { model, exchanges } = realModel();
  const settings = { k: 3, temperature: 0.7, maxOutputTokens: 60 };
  const voter = votingWorker({
    name: "voter",
    models: [model],
    instructions: EXTRACT,
    input: z.string(),
    output: Refund,
    ...settings,
  });
  const { mission, records } = await start({ workers: [voter] }, "Refund 2500 cents for order B-42.");
  const { output } = await mission.result();
  console.log(`${exchanges.length} samples:`, output);
  expect(output).toEqual({ orderId: "B-42", amountCents: 2_500 });
  expect(exchanges.length).toBeGreaterThanOrEqual(3);
  const tokens = total(exchanges, "prompt_tokens") + total(exchanges, "completion_tokens");
  expect((await records()).budget.used.tokens).toBe(tokens);
});

it("a judge's reply decides the effect, and one that is cut off approves nothing", async () => {
  const { model, exchanges } = realModel();
  const { paid, refund } = payments();
  const instructions = "Approve a refund only if amountCents is under 5000. Give a reason of five words.";
  const referee = judge({ name: "referee", model, instructions, maxOutputTokens: 100 });
  const clerk = worker({
    name: "clerk",
    input: Refund,
    may: [refund],
    run: (input, { propose }) => propose(refund, input),
  });
  const policy = { actions: { refund: { verify: { by: ["referee"], timeout: "5m" } } } };
  const { mission, records } = await start(
    { workers: [clerk], verifiers: [referee], policy },
    { orderId: "A-17", amountCents: 900 },
  );
  await mission.result();
  const verdict = (await records()).verifications.find(({ name }) => name === "refund");
  const vote = verdict.by.find(({ name }) => name === "referee");
  const [{ finish_reason, message }] = exchanges.at(-1).choices;
  console.log(`It ended with ${finish_reason}: ${message.content}`, vote);
  const approved = finish_reason === "stop" && JSON.parse(message.content).approve;
  expect([vote.opinion === "approve", paid.length]).toEqual([approved, approved ? 1 : 0]);
});

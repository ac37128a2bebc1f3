// The providers' own packages, under both versions of the AI SDK, against a server that enforces strict mode.
import { judge, modelWorker, votingWorker } from "pawl";
import { scriptedModel } from "pawl/testing";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { runPlan, target } from "../plans/parts.ts";
import { PROVIDERS, servedModel } from "./provider-server.ts";

const agentOn = (model, more = {}) =>
  modelWorker({ name: "agent", model, instructions: "Help.", input: z.any(), attempts: 1, ...more });
const policy = { actions: { pay: {} } };
const running = (agent, options) => runPlan((input, p) => p.run(agent, input), "hello", options);
const saying = (value) => ({ text: JSON.stringify(value) });
const PAY = { name: "pay", input: { text: "A" } };

const Tree = z.object({
  label: z.string(),
  get children() {
    return z.array(Tree).optional();
  },
});
const Nested = z.array(z.union([z.int(), z.lazy(() => Nested)]));
const Step = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("pay"), note: z.string().optional() }),
  z.object({ kind: z.literal("clear"), note: z.string().nullable() }),
]);

/** A schema, what a model in strict mode writes for it, and the result. */
const OUTPUTS = [
  [
    z.object({
      to: z.email(),
      cents: z.coerce.number().optional(),
      unit: z.string().default("EUR"),
      tag: z.int().nullish(),
    }),
    { to: "a@example.com", cents: null, unit: null, tag: null },
    { to: "a@example.com", unit: "EUR", tag: null },
  ],
  [z.int(), { value: 7 }, 7],
  [z.array(Tree), { value: [{ label: "a", children: null }] }, [{ label: "a" }]],
  [Nested, { value: [1, [2]] }, [1, [2]]],
  [Step, { value: { kind: "pay", note: null } }, { kind: "pay" }],
  [Step, { value: { kind: "clear", note: null } }, { kind: "clear", note: null }],
  [z.object({ totals: z.record(z.string(), z.int()) }), { totals: { a: 1 } }, { totals: { a: 1 } }],
  [z.object({ input: z.unknown(), pair: z.tuple([z.int()]) }), { input: [1], pair: [2] }, { input: [1], pair: [2] }],
];

describe.each([6, 7])("ai %i", (version) => {
  beforeAll(() => {
    if (version === 7) vi.doMock("ai", () => import("ai-7"));
  });
  afterAll(() => vi.doUnmock("ai"));

  describe.each(Object.keys(PROVIDERS))("%s", (provider) => {
    it("takes every kind of output schema, and reads null in an optional field as absent", async () => {
      const { model, requests } = await servedModel(
        provider,
        OUTPUTS.map(([, written]) => saying(written)),
      );
      const agents = OUTPUTS.map(([output], index) => agentOn(model, { name: `agent${index}`, output }));
      const { output, reason } = await runPlan((_, p) => agents.map((agent) => p.run(agent, "hello")));
      expect(reason ?? output).toEqual(OUTPUTS.map(([, , result]) => result));
      expect(requests[0].format.required).toEqual(["to", "cents", "unit", "tag"]);
      expect(requests[0].userAgent).toContain(`ai/${version}.`);
    });

    it("keeps its tools after prose, pays a repeated call once, and prices cached tokens", async () => {
      const pay = target("pay", { input: z.object({ text: z.string(), memo: z.string().optional() }) });
      const plant = target("plant", { input: z.array(Tree) });
      const { model, requests } = await servedModel(provider, [
        { text: "I will pay now." },
        { calls: [{ name: "pay", input: { text: "A", memo: null } }, PAY] },
        saying({ paid: true }),
      ]);
      const { runtime, output } = await running(
        agentOn(model, {
          may: [pay, plant],
          output: z.object({ paid: z.boolean() }),
          price: { input: 10, cachedInput: 1, output: 50 },
          providerOptions: { openai: { user: "ann" }, anthropic: { metadata: { userId: "ann" } } },
        }),
        { policy },
      );
      expect([output, pay.received]).toEqual([{ paid: true }, ["A"]]);
      expect(requests.map(({ tools }) => tools.length)).toEqual([2, 2, 2]);
      expect(requests[0].body.user ?? requests[0].body.metadata.user_id).toBe("ann");
      expect((await runtime.records("m")).budget.used.costMicros).toBe(3 * (200 * 10 + 800 * 1 + 10 * 50));
    });

    it("uses nothing of a refused, filtered, failed or cut-off reply, and asks the fallback", async () => {
      const pay = target("pay");
      const replies = [
        { refusal: "I cannot." },
        { refusal: "I cannot.", calls: [PAY] },
        { ending: "content_filter", calls: [PAY] },
        { ending: "error", text: "Half a" },
        { ending: "length", calls: [PAY] },
      ];
      const { model, requests } = await servedModel(provider, replies);
      const agent = agentOn(model, { may: [pay], fallback: [scriptedModel(() => "spare")] });
      const { output } = await runPlan((_, p) => replies.map((_reply, n) => p.run(agent, n)), null, { policy });
      expect([output, pay.received, requests.length]).toEqual([replies.map(() => "spare"), [], replies.length]);
    });

    it("leaves a voter and a judge room to reason", async () => {
      const { model } = await servedModel(provider, ({ maxTokens, format }) => {
        if (maxTokens < 10_000) return { ending: "length" };
        return saying(format.properties.approve ? { reason: "Fine.", approve: true, fault: null } : { value: 7 });
      });
      const voter = votingWorker({
        name: "voter",
        input: z.any(),
        output: z.int(),
        k: 2,
        models: [model],
        instructions: "Pick.",
      });
      const { output } = await running(voter, {
        colony: { verifiers: [judge({ name: "fair", model, instructions: "Judge." })] },
        policy: { results: { voter: { verify: { by: ["fair"], allowSameModel: true } } } },
      });
      expect(output).toBe(7);
    });
  });
});

it("asks a model that rejects the default limit again with a smaller one", async () => {
  const { model, requests } = await servedModel("OpenAI's Chat Completions", ({ maxTokens }) => {
    if (maxTokens > 4_096) throw new Error(`max_tokens is too large: ${maxTokens}.`);
    return { text: "Hello.", ending: "eos" };
  });
  expect((await running(agentOn(model))).output).toBe("Hello.");
  expect(requests.map(({ maxTokens }) => maxTokens)).toEqual([16_000, 2_000]);
});

it("counts no approval that a judge gave beside a refusal", async () => {
  const approval = saying({ reason: "Fine.", approve: true, fault: null });
  const { model } = await servedModel("Anthropic", [{ ...approval, refusal: "No." }]);
  const pay = target("pay");
  const { refusals } = await runPlan((_, p) => p.propose(pay, PAY.input), null, {
    colony: { verifiers: [judge({ name: "fair", model, instructions: "Judge." })] },
    policy: { actions: { pay: { verify: { by: ["fair"] } } } },
  });
  expect(refusals).toMatchObject([{ code: "verifier_unavailable", reason: expect.stringContaining("model_refused") }]);
  expect(pay.received).toEqual([]);
});

import { votingWorker } from "pawl";
import { scriptedModel } from "pawl/testing";
import { expect, it } from "vitest";
import { z } from "zod";
import { runPlan } from "../plans/parts.ts";

const voter = (more) => votingWorker({ name: "voter", input: z.any(), output: z.int(), k: 3, attempts: 1, ...more });
const running = (worker) => runPlan((input, p) => p.run(worker, input), "pick");

it("samples until one answer leads by k, and no further", async () => {
  const replies = ["1", "2", "2", "1", "2", "2", "2", "9"];
  expect((await running(voter({ sample: () => replies.shift() }))).output).toBe(2);
  expect(replies).toEqual(["9"]);
});

it("throws away what is malformed, overlong or screened out, and records why", async () => {
  const replies = ["five", `${" ".repeat(50)}5`, "-5", "-5", "-5", "4", "4", "4"];
  const screen = (answer) => (answer < 0 ? "it is negative" : undefined);
  const { runtime, output } = await running(voter({ sample: () => replies.shift(), maxLength: 20, screen }));
  expect(output).toBe(4);
  const [{ setbacks }] = (await runtime.records("m")).attempts;
  expect(setbacks.slice(0, 3)).toEqual([
    "voter: it is not whole, valid JSON",
    "voter: it is too long",
    "voter: it is negative",
  ]);
});

it("fails rather than guess when no answer wins", async () => {
  let samples = 0;
  expect((await running(voter({ sample: () => String(samples++ % 2), maxSamples: 10 }))).reason).toContain(
    "no_majority",
  );
  expect(samples).toBe(10);
});

it("takes samples from its models in turn, and goes on without one that fails", async () => {
  const models = ["a", "b", "down"].map((modelId) =>
    scriptedModel(() => (modelId === "down" ? new Error("503") : "7"), { modelId }),
  );
  const { runtime, output } = await running(voter({ models, instructions: "Pick.", k: 4 }));
  expect([output, models.map(({ calls }) => calls.length)]).toEqual([7, [3, 1, 1]]);
  expect((await runtime.status()).debts).toMatchObject([{ cause: "model:down" }]);
});

it("chooses k from the error rate and the horizon", () => {
  const leadFor = (errorRate) => voter({ sample: () => "1", k: { errorRate, steps: 1_048_575, success: 0.95 } }).votes;
  expect([leadFor(0.0022), leadFor(0.01)]).toEqual([3, 4]);
  expect(() => leadFor(0.5)).toThrow("no lead up to 100 is enough");
});

it("counts no answer inside a refusal, and stops asking a model that only refuses", async () => {
  const model = scriptedModel(() => ({ text: "7", finishReason: "content-filter" }));
  const { reason } = await running(voter({ models: [model], instructions: "Pick." }));
  expect([reason, model.calls.length]).toEqual([expect.stringContaining("model_refused"), 6]);
});

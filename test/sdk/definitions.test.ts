// A mistake in a definition is reported when it is made, by name.
import {
  action,
  colony,
  fact,
  httpAction,
  judge,
  modelWorker,
  postgresAction,
  verifier,
  votingWorker,
  worker,
} from "pawl";
import { openTest } from "pawl/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { InputError } from "../../schemas/errors.ts";

const input = z.object({ cents: z.int() });
const pay = (changes = {}) => action({ name: "pay", input, reversibility: "irreversible", execute() {}, ...changes });
const clerk = (changes = {}) => worker({ name: "clerk", input, run() {}, ...changes });
const shop = (changes = {}) => colony({ name: "shop", workers: [clerk()], policy: { actions: {} }, ...changes });
const effect = { name: "pay", input, reversibility: "irreversible", execute() {} };
const prompted = { name: "clerk", input, output: input, instructions: "Count." };

test.each([
  [/^action\("pay"\).*timeout/, () => pay({ timeout: 5 })],
  [/^action\("pay now"\): name/, () => pay({ name: "pay now" })],
  [/reversibility/, () => pay({ reversibility: undefined })],
  [/lookup and landsWithinMs go together/, () => pay({ lookup: () => null })],
  [/a compensable action, and no other/, () => pay({ reversibility: "compensable" })],
  [/a compensable action, and no other/, () => pay({ compensate() {} })],
  [/input: must be a zod 4 schema/, () => pay({ input: { cents: "int" } })],
  [/plain JSON/, () => pay({ input: z.object({ due: z.date() }) })],
  [/plain JSON/, () => pay({ input: z.string().transform(Number) })],
  [/^fact\("order"\): output/, () => fact({ name: "order", input, fetch() {} })],
  [/^worker\("clerk"\): may.0: must be made by action\(\)/, () => clerk({ may: ["pay"] })],
  [/attempts/, () => clerk({ attempts: 0 })],
  [/^verifier\("fraud"\): check: must be a function/, () => verifier({ name: "fraud", check: true })],
  [/catches/, () => judge({ name: "tone", model: "big", instructions: "Be fair.", catches: 90 })],
  [/^judge\("tone"\): model/, () => judge({ name: "tone", instructions: "Be fair." })],
  [
    /^httpAction\("pay"\): execute: is not one of its keys/,
    () => httpAction({ ...effect, url: "https://shop.example" }),
  ],
  [/^postgresAction\("pay"\): lookup/, () => postgresAction({ ...effect, pool: { totalCount: 0 }, lookup() {} })],
  [/^modelWorker\("clerk"\): delegates/, () => modelWorker({ ...prompted, model: "big", delegates: [] })],
  [/^votingWorker\("clerk"\): run/, () => votingWorker({ ...prompted, models: ["big"], k: 2, run() {} })],
  [/temperature/, () => votingWorker({ ...prompted, models: ["big"], k: 2, temperature: "hot" })],
  [/two different actions are named pay/, () => shop({ actions: [pay(), pay()] })],
  [/nobody judges their own work/, () => shop({ verifiers: [verifier({ name: "clerk" })] })],
  [/nobody judges their own work/, () => shop({ verifiers: [verifier({ name: "worker" })] })],
  [/needs one worker, or a plan/, () => shop({ workers: [clerk(), clerk({ name: "other" })] })],
  [/^colony\("shop"\): policy/, () => shop({ policy: undefined })],
])("a definition is refused with %s", (message, define) => {
  expect(define).toThrow(message);
  expect(define).toThrow(InputError);
});

test("what needs the whole colony is checked when it is opened", async () => {
  await expect(openTest({ default: shop() })).rejects.toThrow("Expected a colony");
  await expect(openTest(shop({ policy: "missing.yaml" }))).rejects.toThrow("missing.yaml: the policy cannot be read");
  await expect(openTest(shop({ policy: { actions: { pay: {} } } }))).rejects.toThrow("pay");
  const limited = { workers: [clerk({ may: [pay().only("input.cent < 5")] })], policy: { actions: { pay: {} } } };
  await expect(openTest(shop(limited))).rejects.toThrow("did you mean cents?");
  await expect(openTest(shop(), { concurrency: 0 })).rejects.toThrow("concurrency is a whole number");
});

test("a mission's id joins the same input, and refuses other input or input that does not fit", async () => {
  const runtime = await openTest(shop());
  for (const _ of [1, 2]) await runtime.start({ cents: 1 }, { id: "one" });
  await expect(runtime.start({ cents: 2 }, { id: "one" })).rejects.toThrow("id_taken");
  await expect(runtime.start({ cents: "2" })).rejects.toThrow("does not fit: cents");
  expect((await runtime.status()).missions).toMatchObject({ done: 1, running: 0 });
});

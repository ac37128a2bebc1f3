import { action, colony, verifier, worker } from "pawl";
import { expect, test } from "vitest";
import { z } from "zod";
import { policyDocuments } from "../../sdk/define/documents.ts";
import { warnOfSharedModels } from "../../sdk/runtime/independence.ts";

const pay = action({ name: "pay", input: z.int(), reversibility: "irreversible", execute() {} });
const clerk = worker({ name: "clerk", input: z.int(), model: "acme/Big", may: [pay], run() {} });
const verifiers = [verifier({ name: "twin", model: "big" }), verifier({ name: "other", model: "small" })];

test.each([
  [{ actions: { pay: { verify: { by: ["twin", "other"] } } } }, 1],
  [{ results: { clerk: { verify: { veto: ["twin"] } } } }, 1],
  [{ actions: { pay: { verify: { by: ["twin"], allowSameModel: true } } } }, 0],
  [{ actions: { pay: { verify: { by: ["other"], shadow: ["twin"] } } } }, 0],
])("a verifier on the proposer's model is warned of only where its vote is needed: %j", (policy, count) => {
  const shop = colony({ name: "shop", workers: [clerk], verifiers, policy });
  const warnings: string[] = [];
  warnOfSharedModels({ hub: { logger: { warn: (text) => warnings.push(text) } } }, shop, policyDocuments(shop));
  expect(warnings).toEqual(Array(count).fill(expect.stringContaining("twin and clerk both run on big")));
});

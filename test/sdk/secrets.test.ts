import { Refused, verifier } from "pawl";
import { expect, onTestFinished, test, vi } from "vitest";
import { TOPICS } from "../../schemas/topics.ts";
import { PAID, paidFact, payDesk } from "../scenarios/desk.ts";
import { openRig } from "../support/rig.ts";

const SECRETS = ["made-up-0001", "made-up-0002", "made-up-0003", "made-up-0004"];
const LEAK = `401 for ${SECRETS[0]}, Bearer ${SECRETS[1]}, pg://app:${SECRETS[2]}@db/x?api_key=${SECRETS[3]}`;
const leak = () => Promise.reject(new Error("the call failed", { cause: new Error(LEAK) }));
const VERIFIED = { verify: { by: ["fraud"] } };

test.each([
  ["a worker's error", {}, { clerk: { run: leak } }],
  ["an action's error", {}, { definition: { execute: leak } }],
  ["a target's refusal", {}, { definition: { execute: () => Promise.reject(new Refused(LEAK)) } }],
  ["a lookup's error", {}, { definition: { execute: leak, lookup: leak, landsWithinMs: 0 } }],
  ["a fact's error", { facts: PAID }, { facts: [paidFact(leak)] }],
  ["a verifier's error", VERIFIED, { verifiers: [verifier({ name: "fraud", check: leak })] }],
  ["a vote", VERIFIED, { verifiers: [verifier({ name: "fraud", check: () => ({ approve: false, reason: LEAK }) })] }],
])("credentials in %s never reach the log", async (_where, gate, parts) => {
  vi.stubEnv("SHOP_API_KEY", SECRETS[0]);
  onTestFinished(() => void vi.unstubAllEnvs());
  const runtime = await openRig(payDesk(gate, parts).colony);
  const mission = await runtime.start({ account: "A", cents: 5 });
  expect(await runtime.explain(mission.id)).toContain("401 for [redacted]");
  const records = TOPICS.flatMap((topic) => runtime.world.storage.records(topic, 0));
  expect(SECRETS.filter((secret) => records.some(({ body }) => body.includes(secret)))).toEqual([]);
});

import { fact, Refused, verifier } from "pawl";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { redact, withoutSecrets } from "../../infra/secrets/redact.ts";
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

function stubEnvironment(variables: Record<string, string>): void {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

const ANSWER = {
  id: "pi_1",
  url: `https://shop.example/pay?k=${SECRETS[0]}&page_token=p2`,
  client_secret: SECRETS[1],
  owner: { accessToken: SECRETS[2], authorization: "auth_1" },
  text: JSON.stringify({ password: SECRETS[3] }),
  next_page_token: "p2",
  token: "tok_1",
  notes: "n".repeat(50_000),
};

async function paid(gate, parts) {
  stubEnvironment({ SHOP_API_KEY: SECRETS[0] });
  const runtime = await openRig(payDesk(gate, parts).colony);
  const { effects } = await (await runtime.start({ account: "A", cents: 5 })).result();
  const records = TOPICS.flatMap((topic) => runtime.world.storage.records(topic, 0));
  return { effects, logged: SECRETS.filter((secret) => records.some(({ body }) => body.includes(secret))) };
}

test("a receipt loses its secrets and nothing else", async () => {
  const { effects, logged } = await paid({}, { definition: { execute: () => ANSWER } });
  expect(logged).toEqual([]);
  expect(effects[0].receipt).toEqual({
    ...ANSWER,
    url: "https://shop.example/pay?k=[redacted]&page_token=p2",
    client_secret: "[redacted]",
    owner: { accessToken: "[redacted]", authorization: "auth_1" },
    text: '{"password":"[redacted]"}',
  });
});

test.each([
  ["its schema", { receipt: z.looseObject({ client_secret: z.string(), url: z.string() }) }],
  ["compensate", { reversibility: "compensable", compensate: (_input, { receipt }) => receipt.client_secret }],
])("a receipt keeps a credential that %s asks for, but never one from the environment", async (_who, more) => {
  expect((await paid({}, { definition: { execute: () => ANSWER, ...more } })).logged).toEqual([SECRETS[1]]);
});

test.each([
  ['facts.paid.id == "pi_1"', []],
  ['facts.paid.client_secret.endsWith("0002")', [SECRETS[1]]],
])("a fact keeps only the credentials that the rule %s reads", async (check, kept) => {
  const output = z.record(z.string(), z.unknown());
  const facts = [fact({ name: "paid", input: z.object({ account: z.string() }), output, fetch: () => ANSWER })];
  const { effects, logged } = await paid({ facts: PAID, require: [{ name: "known", check }] }, { facts });
  expect(effects).toMatchObject([{ status: "applied" }]);
  expect(logged).toEqual(kept);
});

test("a secret is recognised in a URL, a form, JSON and a Basic header", () => {
  const secret = 'made up/+"0005';
  stubEnvironment({ SHOP_TOKEN: secret, DATABASE_URL: "postgres://app:made%40up-0006@db/shop" });
  const echoes = [
    encodeURIComponent(secret),
    JSON.stringify(secret).slice(1, -1),
    "made+up%2F%2B%220005",
    "made@up-0006",
  ];
  expect(withoutSecrets(echoes)).toEqual(echoes.map(() => "[redacted]"));
  for (const user of ["a", "ab", "abc"]) expect(withoutSecrets(btoa(`${user}:${secret}`))).toContain("[redacted]");
  expect(redact(`${"x".repeat(1_990)}${secret}`)).not.toContain("made");
});

test("a variable that only sounds secret leaves data alone", () => {
  const variables = {
    JIRA_PROJECT_KEY: "PAYMENTS",
    TOKEN_URL: "https://id.example/token",
    MAX_TOKENS: "10000000",
    KEYBOARD: "us-international",
    POSTGRES_PASSWORD: "postgres",
  };
  stubEnvironment(variables);
  expect(withoutSecrets(variables)).toEqual(variables);
});

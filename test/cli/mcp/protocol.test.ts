// What a server's schemas, errors and sessions mean for an action. The gate makes its actions with the same code.
import { mcpActions, Refused } from "pawl";
import { describe, expect, test, vi } from "vitest";
import { describedSchema } from "../../../schemas/values/json-schema.ts";
import { zodOf } from "../../../sdk/adapters/mcp/schema.ts";
import { contextWith } from "../../sdk/adapters/running.ts";
import { openServer, said } from "./server.ts";

async function paying(serverOptions = {}, toolOptions = {}) {
  const server = await openServer(serverOptions);
  const { pay } = await mcpActions(server.client, { pay: toolOptions });
  const perform = (input = {}) =>
    Promise.resolve(pay.effect.execute(input, contextWith("key"))).then(
      () => "applied",
      (error) => (error instanceof Refused ? "refused" : "in doubt"),
    );
  return { server, pay, perform };
}

describe("a schema", () => {
  const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
  const INTEGER = { type: "integer" };
  const pair = (schema: object) => ({ properties: { pair: schema } });

  test.each([
    ["prefixItems", pair({ prefixItems: [INTEGER], items: false }), { pair: [1] }, { pair: ["1"] }],
    ["dependentRequired", { dependentRequired: { amount: ["unit"] } }, { amount: 1, unit: "EUR" }, { amount: 1 }],
    ["unevaluatedProperties", { allOf: [pair(INTEGER)], unevaluatedProperties: false }, { pair: 1 }, { other: 1 }],
    ["a format", pair({ type: "string", format: "date" }), { pair: "2026-02-28" }, { pair: "2026-02-30" }],
    ["$async", { $async: true, ...pair(INTEGER) }, { pair: 1 }, { pair: "1" }],
    ["a tuple of draft 7", { $schema: DRAFT_7, ...pair({ items: [INTEGER] }) }, { pair: [1] }, { pair: ["1"] }],
    ["an old tuple and no dialect", pair({ items: [INTEGER] }), { pair: [1] }, { pair: ["1"] }],
    [
      "a keyword of 2019-09",
      { $schema: "https://json-schema.org/draft/2019-09/schema", dependentRequired: { amount: ["unit"] } },
      {},
      { amount: 1 },
    ],
  ])("with %s is enforced", (_what, schema, good, bad) => {
    const checked = zodOf({ type: "object", ...schema });
    expect([checked.safeParse(good).success, checked.safeParse(bad).success]).toEqual([true, false]);
  });

  test("of draft 7 is not held to later keywords, and one of an unknown dialect lets nothing through", () => {
    expect(zodOf({ $schema: DRAFT_7, dependentRequired: { a: ["b"] } }).safeParse({ a: 1 }).success).toBe(true);
    expect(zodOf({ $schema: "urn:mine" }).safeParse({}).error.message).toContain("is not known");
  });

  test("keeps its descriptions for the model, as does its tool", async () => {
    const inputSchema = { type: "object", properties: { amount: { ...INTEGER, description: "In cents." } } };
    const { pay } = await paying({ tool: { description: "Pays a supplier.", inputSchema } });
    expect(pay.description).toBe("Pays a supplier.");
    expect(describedSchema(pay.input)).toEqual(inputSchema);
  });
});

describe("an error", () => {
  test.each([
    ...[-32700, -32600, -32601, -32602].map((code) => [code, "refused"]),
    ...[-32603, -32650, -32000, -32002, 1].map((code) => [code, "in doubt"]),
  ])("with the JSON-RPC code %i is %s, whatever the action declares", async (code, outcome) => {
    const answer = () => Promise.reject(Object.assign(new Error("no"), { code }));
    const { perform } = await paying({ answer }, { errorsAreRefusals: true });
    expect(await perform()).toBe(outcome);
  });

  test("about the tool's result is in doubt, though the official server gives it the code -32602", async () => {
    const { server, perform } = await paying({ answer: () => ({ content: [{ type: "text" }] }) });
    expect([await perform(), server.ran.length]).toEqual(["in doubt", 1]);
    const answer = () => ({ ...said("MCP error -32602: Output validation error: no id"), isError: true });
    expect(await (await paying({ answer }, { errorsAreRefusals: true })).perform()).toBe("in doubt");
  });

  test.each([
    [400, '{"error":{"code":-32700}}', "refused"],
    [413, "", "refused"],
    [400, "the bank said no", "in doubt"],
    [400, "the checkout session is closed", "in doubt"],
    [404, "", "in doubt"],
    [502, "", "in doubt"],
  ])("of HTTP %i %j in a live session is %s, and the call is not sent again", async (status, body, outcome) => {
    const { server, perform } = await paying();
    let calls = 0;
    server.intercept = ({ method }) => (method === "tools/call" && ++calls ? [status, body] : undefined);
    expect([await perform(), calls, server.sessionsStarted]).toEqual([outcome, 1, 1]);
  });
});

describe("an expired session", () => {
  const NAMED = [400, '{"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}'];
  const BARE = [400, ""];

  test.each([[[404, ""]], [NAMED], [BARE]])("answered with %j is renewed once for many calls", async (expired) => {
    const { server, perform } = await paying({ expired });
    for (const round of [1, 2]) {
      server.endSessions();
      const outcomes = await Promise.all(Array.from({ length: 10 }, (_, number) => perform({ number })));
      expect(outcomes).toEqual(Array(10).fill("applied"));
      expect([server.ran.length, server.sessionsStarted]).toEqual([10 * round, 1 + round]);
    }
  });

  test.each([
    [[404, ""], "applied", 1],
    [NAMED, "applied", 1],
    [BARE, "in doubt", 0],
  ])("that a call itself meets as %j leaves it %s", async (expired, outcome, runs) => {
    const { server, perform } = await paying({ expired });
    server.intercept = ({ method }) => {
      if (method === "tools/call" && server.sessionsStarted === 1) server.endSessions();
    };
    expect([await perform(), server.ran.length]).toEqual([outcome, runs]);
  });

  test("is renewed without cutting off a call that is under way, and again after a failed renewal", async () => {
    let finish = () => {};
    const finished = new Promise((resolve) => (finish = () => resolve(said("paid"))));
    const { server, perform } = await paying({ answer: ({ slow }) => (slow ? finished : said("paid")) });
    const slow = perform({ slow: true });
    await vi.waitFor(() => expect(server.ran).toHaveLength(1), 50_000);
    server.endSessions();
    server.intercept = ({ method }) => (method === "initialize" ? [503, ""] : undefined);
    expect(await perform()).toBe("refused");
    server.intercept = () => undefined;
    expect(await perform()).toBe("applied");
    finish();
    expect([await slow, server.ran]).toEqual(["applied", [{ slow: true }, {}]]);
  });
});

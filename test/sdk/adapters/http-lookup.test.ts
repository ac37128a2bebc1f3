import { expect, test } from "vitest";
import { contextWith, onTestClock } from "./running.ts";
import { order, refund, target } from "./target.ts";

/** It ignores keys when it pays. `loses` says what becomes of the next POST. */
async function bank(path = "refunds", more = {}) {
  const state = { paid: [] as string[], loses: undefined as "request" | "answer" | "always" | undefined, routed: true };
  const shop = await target((request, response) => {
    if (request.method === "GET") {
      const isPaid = state.routed && state.paid.some((key) => request.url === `/refunds/${key}`);
      return response.writeHead(isPaid ? 200 : 404).end(isPaid ? '{"id":"r1"}' : "");
    }
    const { loses } = state;
    if (loses === "always") return response.writeHead(500, { "stripe-should-retry": "false" }).end("it broke");
    state.loses = undefined;
    if (loses !== "request") state.paid.push(String(request.headers["idempotency-key"]));
    return loses ? request.socket.destroy() : response.end('{"id":"r1"}');
  });
  const lookup = { url: `${shop.origin}/${path}/{$key}` };
  const posts = () => shop.seen.filter(({ method }) => method === "POST").length;
  return { state, posts, ...(await onTestClock(refund(shop.origin, { lookup, landsWithinMs: 1_000, ...more }))) };
}

test("a mistyped lookup URL pays once, and leaves the effect to a person", async () => {
  const { state, perform, runtime } = await bank("refnuds");
  await perform(order);
  state.loses = "answer";
  expect((await perform(order)).waiting).toMatchObject([
    { on: "unknown", reason: expect.stringContaining("URL may be wrong") },
  ]);
  await runtime.restart({ crash: true });
  await runtime.advance("10m");
  expect(state.paid).toHaveLength(2);
});

test("after a crash, a right URL is proven on an earlier effect, and the lost request is sent again", async () => {
  const { state, perform, runtime } = await bank();
  await perform(order);
  runtime.crash("before-send", { name: "refund" });
  expect((await perform(order)).effects).toMatchObject([{ status: "applied" }]);
  expect(state.paid).toHaveLength(2);
});

test("the very first request, if lost, waits until another effect proves the lookup", async () => {
  const { state, perform, runtime } = await bank();
  state.loses = "request";
  const first = await perform(order);
  expect(first.waiting).toMatchObject([{ on: "unknown" }]);
  await perform(order);
  await runtime.advance("2m");
  expect((await runtime.result(first.id)).effects).toMatchObject([{ status: "applied" }]);
  expect(state.paid).toHaveLength(2);
});

test("a lookup that once worked is not believed while it answers 404 to everything", async () => {
  const { state, perform, runtime } = await bank();
  state.loses = "answer";
  await perform(order);
  Object.assign(state, { loses: "answer", routed: false });
  const second = await perform(order);
  state.routed = true;
  await runtime.advance("2m");
  expect((await runtime.result(second.id)).effects).toMatchObject([{ status: "applied" }]);
  expect(state.paid).toHaveLength(2);
});

test("a 500 that the target will only replay is sent once, and fails once the lookup shows it absent", async () => {
  const { state, perform, posts } = await bank("refunds", { idempotent: { forMs: 3_600_000 } });
  await perform(order);
  state.loses = "always";
  expect((await perform(order)).effects).toMatchObject([
    { status: "failed", reason: expect.stringContaining("it broke") },
  ]);
  expect(posts()).toBe(2);
});

async function look(respond, found?) {
  const shop = await target((request, response) => respond(response, request));
  const lookup = { url: `${shop.origin}/refunds/{$key}`, ...(found && { found }) };
  return refund(shop.origin, { lookup, landsWithinMs: 0 }).effect.lookup(order, contextWith("k"));
}

test.each([
  ["is cut off", (response) => response.writeHead(200, { "content-length": 99 }).write("[", () => response.destroy())],
  ["stops short", (response) => response.end('{"data":[{"key":"other"}')],
  ["is too large", (response) => response.end(JSON.stringify({ data: [], pad: "x".repeat(16_000_000) }))],
  ["is empty", (response) => response.end()],
  ["is a web page", (response) => response.end("<!DOCTYPE html><p>Sign in")],
  ["reports a failure", (response) => response.end('{"ok":false}')],
  ["is one page of many", (response) => response.end('{"data":[],"has_more":true}')],
])("a lookup whose body %s cannot tell", async (_how, respond) => {
  await expect(look(respond, (body) => body?.data?.length > 0)).rejects.toThrow(/answered 200|first page/);
  await expect(look(respond)).rejects.toThrow("answered 200");
});

test("a 200 with no body counts where a key that was never sent gets a 404", async () => {
  const respond = (response, request) => response.writeHead(request.url === "/refunds/k" ? 200 : 404).end();
  expect(await look(respond)).toEqual({ status: 200, body: null });
});

test("found is given the key and the input, and the record that it picks is the receipt", async () => {
  const records = [
    { key: "other", cents: 500 },
    { key: "k", cents: 500 },
  ];
  const found = (list, { key, input }) =>
    list.find((each) => each.key === key && each.cents === input.amountCents) ?? null;
  expect(await look((response) => response.end(JSON.stringify(records)), found)).toEqual({
    status: 200,
    body: records[1],
  });
  expect(await look((response) => response.end("[]"), found)).toBeNull();
});

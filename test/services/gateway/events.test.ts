import { colony, worker } from "pawl";
import { expect, test } from "vitest";
import { z } from "zod";
import { gatewayClient } from "../../../sdk/runtime/gateway/client.ts";
import { EventStream, MAX_FALLEN_BEHIND } from "../../../services/gateway/events/stream.ts";
import { shop } from "./shop.ts";
import { simulateGateway } from "./simulated.ts";
import { eventually, openGateway, refund } from "./world.ts";

async function first(count: number, events) {
  const taken = [];
  for await (const event of events) if (taken.push(event) === count) break;
  return taken;
}

/** A stream that is read only when the test says so. */
async function openStream({ fetch, url }, token: string, query = "", headers = {}) {
  const response = await fetch(`${url}/v1/events?${query}`, {
    headers: { authorization: `Bearer ${token}`, ...headers },
  });
  const reader = response.body.getReader();
  return async () => {
    const { value } = await reader.read();
    return value && Buffer.from(value).toString();
  };
}

test("the client's events go on across a restart, with none missed or repeated", async () => {
  const { colony } = shop({ scope: "orderId" });
  const before = await openGateway(colony, { partitions: 2 });
  let { token } = before.app;
  let restarted = Promise.resolve();
  const client = gatewayClient({ url: before.url, token: () => restarted.then(() => token) });
  const seen = [];
  const stop = new AbortController();
  const reading = (async () => {
    for await (const { mission } of client.events({ types: "MissionEnded", after: "start" }, stop)) seen.push(mission);
  })();
  for (const id of ["a", "b"]) await refund(before.app, id, 1);
  await eventually(() => expect(seen).toHaveLength(2));

  restarted = before.close().then(async () => {
    const after = await openGateway(colony, { data: before.data, port: Number(new URL(before.url).port) });
    for (const id of ["c", "d"]) await (await after.runtime.start({ orderId: id, amountCents: 1 }, { id })).result();
    token = after.app.token;
  });
  await eventually(() => expect(seen).toEqual(expect.arrayContaining(["c", "d"])));
  stop.abort();
  await reading;
  expect(seen.sort()).toEqual(["a", "b", "c", "d"]);
});

test("a stream resumes after any event of a long log, and one mission's events are its story", async () => {
  const { url, app, runtime } = await openGateway(shop().colony);
  for (let id = 0; id < 70; id++)
    await (await runtime.start({ orderId: "A", amountCents: 1 }, { id: `${id}` })).result();
  const client = gatewayClient({ url, token: app.token });
  const types = "ProposalApproved";
  const all = await first(70, client.events({ types, after: "start" }));
  expect(Number(all[69].id.split("/")[2])).toBeGreaterThan(600);
  for (const index of [0, 35, 65]) {
    const resumed = await first(69 - index, client.events({ types, after: all[index].position }));
    expect(resumed.map(({ id }) => id)).toEqual(all.slice(index + 1).map(({ id }) => id));
  }
  const { events } = await client.story({ id: "7" });
  const live = await first(events.length, client.events({ mission: "7", after: "start" }));
  expect(live.map(({ id }) => id).sort()).toEqual(events.map(({ id }) => id).sort());
  for (const after of ["999999.0.0", "0.0.0-0.0.0", "soon"])
    await expect(first(1, client.events({ after }))).rejects.toMatchObject({ code: "invalid_request" });
});

test("a new stream starts now, and Last-Event-ID goes before the query", async () => {
  const gateway = await simulateGateway(shop().colony);
  const { app, clock } = gateway;
  await refund(app, "old", 1);
  const read = await openStream(gateway, app.token, "types=MissionEnded");
  const [, position] = /^id: (.*)/.exec(await read());
  await refund(app, "new", 1);
  const resumed = await openStream(gateway, app.token, "types=MissionEnded&after=start", { "last-event-id": position });
  await clock.settle();
  for (const text of [await read(), await resumed()])
    expect(text.match(/^data: .*/gm)).toEqual([expect.stringContaining('"mission":"new"')]);
});

test("a slow reader is sent a bounded part at a time and misses nothing, and a stalled one is dropped", async () => {
  const echo = worker({ name: "echo", input: z.string(), run: (text) => text });
  const gateway = await simulateGateway(colony({ name: "echoes", workers: [echo], policy: "actions: {}\n" }));
  const { app, clock, runtime } = gateway;
  const [slow, stalled] = [await openStream(gateway, app.token), await openStream(gateway, app.token)];
  for (let count = 0; count < 10; count++) await (await runtime.start("x".repeat(15_000))).result();
  const parts = [];
  while (parts.join("").split('"MissionEnded"').length <= 10) parts.push(await clock.settle().then(slow));
  expect(parts.join("").length).toBeGreaterThan(1_000_000);
  expect(Math.max(...parts.map(({ length }) => length))).toBeLessThan(300_000);
  await clock.advance(50_000);
  await slow();
  await clock.advance(20_000);
  expect(await stalled()).toBeUndefined();
  expect(await slow()).toMatch(/^id: /);
});

test("a reader that keeps falling behind the log is dropped", async () => {
  const { session, clock } = await simulateGateway(shop().colony);
  let missions = 0;
  const stream = new EventStream({
    hub: session.host.hub,
    from: [],
    end: () => [{ missions, verdicts: 0, effects: 0 }],
    stillValid: async () => true,
  });
  missions = MAX_FALLEN_BEHIND;
  await clock.advance(1_000);
  expect(stream.ended.aborted).toBe(false);
  missions++;
  await clock.advance(1_000);
  expect(stream.ended.aborted).toBe(true);
});

test("a stream ends once its token is revoked, and one caller's streams are limited", async () => {
  const gateway = await simulateGateway(shop().colony);
  const { token } = gateway.tokens.create({ name: "ann", roles: ["viewer"] });
  const reads = [];
  for (let count = 0; count < 33; count++) reads.push(await openStream(gateway, token));
  expect(await reads[31]()).toMatch(/^id: /);
  expect(await reads[32]()).toContain("rate_limited");
  gateway.tokens.revoke("ann");
  await gateway.clock.advance(10_000);
  expect(await reads[31]()).toBeUndefined();
});

test("a reader who hangs up gives its stream back", async () => {
  const { url, app } = await openGateway(shop().colony);
  const client = gatewayClient({ url, token: app.token });
  for (let count = 0; count < 40; count++) await eventually(() => first(1, client.events({ after: "start" })));
  expect(await first(1, client.events({ after: "start" }))).toHaveLength(1);
});

import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gatewayClient } from "../../../sdk/runtime/gateway/client.ts";
import { shop } from "./shop.ts";
import { openGateway, type Requester, rested } from "./world.ts";

const keyed = (key: string) => ({ "Idempotency-Key": key });
const start = (app: Requester, key: string, amountCents = 100, more = {}) =>
  app.post("/v1/missions", { input: { orderId: "A", amountCents }, ...more }, keyed(key));

test.each([undefined, "orderId"])("one key makes one mission, even with no cache (scope: %s)", async (scope) => {
  const { colony, paid } = shop({ scope });
  const first = await openGateway(colony, { partitions: 2 });
  const answers = await Promise.all(Array.from({ length: 20 }, () => start(first.app, "k")));
  const { id } = answers[0].body;
  for (const answer of answers) expect(answer).toMatchObject({ status: 200, body: { id } });
  expect(await start(first.app, "k", 200)).toMatchObject({ status: 409, code: "id_taken" });
  await rested(first.app, id);
  await first.close();

  rmSync(join(first.data, "cache"), { recursive: true });
  const { app } = await openGateway(colony, { data: first.data });
  expect(await start(app, "k", 200)).toMatchObject({ status: 409, code: "id_taken" });
  expect((await start(app, '"k"')).body).toEqual({ id, decided: true });
  expect((await app.get("/v1/missions")).body.missions).toHaveLength(1);
  expect(paid).toHaveLength(1);
});

test("a key belongs to its caller, is not used up by a refusal, and goes with one id", async () => {
  const { app, as } = await openGateway(shop().colony);
  expect(await start(app, "1", -5)).toMatchObject({ code: "invalid_input" });
  const answers = [await start(app, "1"), await start(app, "2"), await start(as("other", "starter"), "1")];
  expect(new Set(answers.map(({ body }) => body.id)).size).toBe(3);
  expect((await start(app, "3", 100, { id: "mine" })).body.id).toBe("mine");
  expect(await start(app, "3", 100, { id: "another" })).toMatchObject({ code: "id_taken" });
  for (const key of ["", "k".repeat(256)]) expect(await start(app, key)).toMatchObject({ code: "invalid_request" });
});

test("a resume that is sent again after a restart does not lift a later pause", async () => {
  const { colony } = shop();
  const first = await openGateway(colony);
  await first.admin.post("/v1/pause");
  await first.admin.post("/v1/resume", {}, keyed("k"));
  await first.admin.post("/v1/pause", { note: "again" }, keyed("k"));
  await first.close();
  const { admin, url } = await openGateway(colony, { data: first.data });
  const client = gatewayClient({ url, token: admin.token });
  expect(await client.resume({}, { idempotencyKey: "k" })).toEqual({ decided: true });
  expect((await client.status()).pauses).toMatchObject([{ reason: "again" }]);
});

import { expect, test } from "vitest";
import { POLICY, shop } from "./shop.ts";
import { eventually, openGateway, type Requester, refund, rested } from "./world.ts";

const pending = async (reader: Requester) => (await reader.get("/v1/approvals")).body.approvals;

async function told(reader: Requester, mission: string, type: string) {
  const { events } = (await reader.get(`/v1/missions/${mission}/story?limit=1000`)).body;
  return events.filter((event) => event.type === type).map(({ data }) => data);
}

test("two approvals need two names with the role, none of them the starter's, and those names go on record", async () => {
  const { colony, paid } = shop({ policy: POLICY.replace("role: finance", "role: finance, needed: 2") });
  const { as } = await openGateway(colony);
  const [ann, ben, cy] = ["ann", "ben", "cy"].map((name) => as(name, "starter", "approver", "finance"));
  await refund(ann, "big", 9_000);
  const [{ id, ...request }] = await pending(ann);
  expect(request).toMatchObject({ mission: "big", input: { amountCents: 9_000 }, role: "finance", needed: 2 });
  const approve = (who: Requester, body = {}) => who.post(`/v1/approvals/${id}/approve`, body);

  expect(await approve(ann)).toMatchObject({ status: 403, code: "self_approval" });
  expect(await approve(as("Ann", "approver", "finance"))).toMatchObject({ code: "self_approval" });
  expect(await approve(as("dee", "approver"))).toMatchObject({ status: 403, code: "not_permitted" });
  expect(await approve(as("bot", "approver", "finance", "worker:x"))).toMatchObject({ code: "not_permitted" });
  expect(await approve(ann, { by: "ben", roles: ["finance"] })).toMatchObject({ code: "invalid_request" });
  expect(await approve(ben, { note: "seen" })).toMatchObject({ status: 200, body: { decided: true } });
  expect(await approve(as("BEN", "approver", "finance"))).toMatchObject({ status: 409, code: "already_approved" });
  expect(paid).toEqual([]);

  await approve(cy);
  expect(await rested(ann, "big")).toMatchObject({ status: "done" });
  expect(await approve(cy)).toMatchObject({ status: 409, code: "not_waiting" });
  expect(paid).toHaveLength(1);
  expect(await told(ann, "big", "ConsentGiven")).toMatchObject([
    { by: "ben", roles: ["starter", "approver", "finance"], note: "seen" },
    { by: "cy" },
  ]);
});

test("a token gains no role from a person's key of the same name that lies beside the gateway", async () => {
  const { as, app, session } = await openGateway(shop().colony);
  await session.host.authority.credential({ principal: "ann", kind: "person", roles: ["finance"] });
  await refund(app, "big", 9_000);
  const [{ id }] = await pending(app);
  expect(await as("ann", "approver").post(`/v1/approvals/${id}/approve`)).toMatchObject({ code: "not_permitted" });
});

test("a rejection reaches the worker, and whoever changes an input cannot approve it", async () => {
  const { colony, paid } = shop();
  const { as, app } = await openGateway(colony);
  const ann = as("ann", "approver", "finance");
  await refund(app, "big", 9_000);
  const [first] = await pending(ann);
  const change = (amountCents: unknown) =>
    ann.post(`/v1/approvals/${first.id}/change`, { input: { orderId: "big", amountCents } });
  expect(await change("less")).toMatchObject({ status: 422, code: "invalid_input" });
  await change(8_000);
  const [second] = await eventually(async () => {
    expect(await pending(ann)).toMatchObject([{ input: { amountCents: 8_000 }, proposer: "ann" }]);
    return pending(ann);
  });
  expect(await ann.post(`/v1/approvals/${second.id}/approve`)).toMatchObject({ code: "self_approval" });
  await ann.post(`/v1/approvals/${second.id}/reject`, { note: "too much" });
  expect((await rested(app, "big")).refusals).toContainEqual(
    expect.objectContaining({ code: "rejected", reason: "ann rejected it: too much" }),
  );
  expect(paid).toEqual([]);
});

test("an unknown effect is listed with its lock until a person resolves it", async () => {
  const { app, admin } = await openGateway(shop().colony);
  await refund(app, "lost-1", 100);
  const { effects } = (await admin.get("/v1/effects")).body;
  expect(effects).toMatchObject([{ mission: "lost-1", state: "unknown", locks: ["lost-1"] }]);
  expect((await admin.get("/v1/status")).body.locks).toMatchObject([{ heldBy: effects[0].id }]);

  const resolve = (body: object) => admin.post(`/v1/effects/${effects[0].id}/resolve`, body);
  expect(await resolve({ status: "applied" })).toMatchObject({ code: "invalid_request" });
  await resolve({ status: "applied", receipt: { paid: 100 }, note: "it is on the statement" });
  expect(await rested(app, "lost-1")).toMatchObject({ effects: [{ status: "applied", receipt: { paid: 100 } }] });
  expect(await told(app, "lost-1", "SettlementOrdered")).toMatchObject([{ by: "admin" }]);
});

test("a target settles by its own reference what it accepted", async () => {
  const { app, as } = await openGateway(shop().colony);
  const bank = as("bank", "target");
  await refund(app, "slow-1", 100);
  expect((await app.get("/v1/effects")).body.effects).toMatchObject([{ state: "accepted", reference: "ref-slow-1" }]);
  const settlement = { reference: "ref-slow-1", status: "failed", note: "the account is closed" };
  expect(await bank.post("/v1/settlements", settlement)).toMatchObject({ status: 200 });
  expect(await rested(app, "slow-1")).toMatchObject({ effects: [{ status: "failed" }] });
  expect(await bank.post("/v1/settlements", settlement)).toMatchObject({ status: 409, code: "not_waiting" });
});

test("nothing is paid during a pause, and a cancelled mission stays unpaid after it", async () => {
  const { colony, paid } = shop();
  const { app, admin } = await openGateway(colony);
  await admin.post("/v1/pause", { note: "incident" });
  expect((await app.get("/v1/status")).body.pauses).toMatchObject([{ by: "admin", reason: "incident" }]);
  for (const id of ["kept", "dropped"]) expect(await refund(app, id, 100)).toMatchObject({ status: "waiting" });
  await admin.post("/v1/missions/dropped/cancel");
  expect(await rested(app, "dropped")).toMatchObject({ status: "cancelled" });
  expect(await admin.post("/v1/missions/dropped/cancel")).toMatchObject({ status: 409, code: "not_running" });
  expect(paid).toEqual([]);
  await admin.post("/v1/resume");
  await rested(app, "kept");
  expect(paid).toEqual([{ orderId: "kept", amountCents: 100 }]);
});

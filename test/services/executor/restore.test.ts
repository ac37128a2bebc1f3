// Mission "before" is in the backup. Mission "lost" was paid after it, and the restored log has never heard of it.
import { expect, test } from "vitest";
import { TOPICS } from "../../../schemas/topics.ts";
import { beginRestore, endRestore } from "../../../sdk/runtime/backup/restore.ts";
import { kill } from "../../../sdk/testing/world.ts";
import { LANDS_WITHIN_MS, openBank, REMEMBERS_KEYS_MS } from "../../infra/shell/bank.ts";

async function restored(recovery: Parameters<typeof openBank>[0], downForMs = 0) {
  const { world, target, boot } = openBank(recovery);
  const first = await boot();
  await first.run("before");
  const ends = TOPICS.map((topic) => [topic, world.storage.records(topic, 0).length] as const);
  await first.run("lost");
  await kill(first.session);

  for (const [topic, end] of ends) world.storage.records(topic, 0).length = end;
  await world.clock.advance(downForMs);
  await beginRestore(await world.connect());
  return { world, target, runtime: await boot() };
}

test("a restored colony starts paused", async () => {
  const { target, runtime } = await restored("lookup");
  expect(await runtime.run("new")).toMatchObject({ status: "waiting", waiting: [{ on: "pause" }] });
  expect(target).toMatchObject({ requests: 2, lookups: 0 });
});

test("a lost effect is found by lookup, and not sent again", async () => {
  const { world, target, runtime } = await restored("lookup");
  await runtime.resume();
  expect(await runtime.run("lost")).toMatchObject({ status: "done", effects: [{ receipt: "from a lookup" }] });
  expect(target.paid).toEqual(["before", "lost"]);
  expect(await world.audit()).toMatchObject({ ok: true });
});

test("a new effect is sent only once a request from before the restore could no longer land", async () => {
  const { world, target, runtime } = await restored("lookup");
  await runtime.resume();
  await runtime.start({}, { id: "new" });
  await world.clock.advance(LANDS_WITHIN_MS);
  expect(target.paid).toEqual(["before", "lost"]);
  await world.clock.advance(LANDS_WITHIN_MS);
  expect(target.paid).toEqual(["before", "lost", "new"]);
  expect(await world.audit()).toMatchObject({ ok: true });
});

test("a lost effect is sent under its key while the target surely remembers that", async () => {
  const { target, runtime } = await restored("idempotent");
  await runtime.resume();
  expect(await runtime.run("lost")).toMatchObject({ status: "done" });
  expect(target).toMatchObject({ requests: 3, paid: ["before", "lost"] });
});

test.each([
  ["idempotent", REMEMBERS_KEYS_MS],
  ["none", 0],
] as const)("with recovery %s and %i ms gone by, it waits for a person", async (recovery, downForMs) => {
  const { target, runtime } = await restored(recovery, downForMs);
  await runtime.resume();
  expect(await runtime.run("lost")).toMatchObject({ status: "waiting", waiting: [{ on: "unknown" }] });
  expect(target.requests).toBe(2);
});

test("once the restore has ended, effects are sent without asking", async () => {
  const { world, target, runtime } = await restored("none");
  await runtime.resume();
  await endRestore(await world.connect());
  expect(await runtime.run("new")).toMatchObject({ status: "done" });
  expect(target.paid).toEqual(["before", "lost", "new"]);
  await expect(endRestore(await world.connect())).rejects.toThrow("No restore of the log in memory is under way.");
  expect(await world.audit()).toMatchObject({ ok: true });
});

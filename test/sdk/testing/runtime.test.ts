import { setTimeout as sleep } from "node:timers/promises";
import { action, colony, worker } from "pawl";
import { openTest } from "pawl/testing";
import { expect, test } from "vitest";
import { z } from "zod";

function shop({ policy = {}, io = async (): Promise<unknown> => undefined } = {}) {
  const paid = new Map<string, number>();
  const sends: number[] = [];
  const refund = action({
    name: "refund",
    input: z.object({ cents: z.int() }),
    reversibility: "irreversible",
    timeoutMs: 1_000,
    async execute({ cents }, { key }) {
      await io();
      sends.push(cents);
      paid.set(key, cents);
      return cents;
    },
    lookup: (_input, { key }) => paid.get(key) ?? null,
    landsWithinMs: 30_000,
  });
  const support = worker({
    name: "support",
    input: z.object({ cents: z.int() }),
    may: [refund],
    timeoutMs: 120_000,
    async run(input, { propose, record, spend }) {
      await io();
      await record("thought", io);
      await spend("model", { tokens: 1 }, io);
      return (await propose(refund, input)).status;
    },
  });
  return {
    refund,
    sends,
    colony: colony({ name: "shop", workers: [support], policy: { actions: { refund: policy } } }),
  };
}

test("a mission runs to its result with no time passing, and is explained and audited", async () => {
  const { colony, sends } = shop();
  const runtime = await openTest(colony, { now: "2026-03-09T13:30:00Z" });
  const mission = await runtime.start({ cents: 900 });
  expect(await mission.result()).toMatchObject({ status: "done", output: "applied" });
  expect(sends).toEqual([900]);
  expect(runtime.now().toISOString()).toBe("2026-03-09T13:30:00.000Z");
  expect(await runtime.explain(mission.id)).toContain('mission started with {"cents":900}');
  expect(await runtime.audit()).toMatchObject({ ok: true });
  await runtime.close();
});

test("advance expires an approval at its time, and not before", async () => {
  const policy = { actions: { refund: { approval: { expiresIn: "2d" } } } };
  const runtime = await openTest(shop().colony, { policy });
  const mission = await runtime.start({ cents: 900 });
  await runtime.advance("47h");
  expect(await runtime.approvals()).toHaveLength(1);
  await runtime.advance("1h");
  expect(await mission.result()).toMatchObject({ output: "refused", effects: [] });
});

test.each(["before-send", "after-send"] as const)("a crash %s ends in one effect", async (point) => {
  const { colony, refund, sends } = shop({ policy: { approval: {} } });
  const runtime = await openTest(colony);
  runtime.crash(point, refund);
  const mission = await runtime.start({ cents: 900 });
  const result = mission.result();
  await runtime.approve((await runtime.approvals())[0].id);
  expect(await result).toMatchObject({ status: "done", output: "applied" });
  expect(sends).toEqual([900]);
  expect(await runtime.explain(mission.id)).toContain(point === "after-send" ? "lookup" : "never reached the target");
  expect(await runtime.audit()).toMatchObject({ ok: true });
});

test("time stands still while a worker, a recorded step, a model call or an action does real I/O", async () => {
  const runtime = await openTest(shop({ io: () => sleep(30) }).colony);
  const before = runtime.now();
  expect(await (await runtime.start({ cents: 900 })).result()).toMatchObject({ output: "applied" });
  expect(runtime.now()).toEqual(before);
});

test("advance waits for real I/O, so that it does not time out", async () => {
  const { colony, sends } = shop({ io: () => sleep(10) });
  const runtime = await openTest(colony, { patienceMs: 50_000 });
  const mission = await runtime.start({ cents: 900 });
  await runtime.advance("1d");
  expect(sends).toEqual([900]);
  expect(await runtime.explain(mission.id)).not.toContain("attempt 2");
});

test("advance passes a call that hangs, which then times out", async () => {
  const runtime = await openTest(shop({ io: () => new Promise(() => {}) }).colony, { patienceMs: 1 });
  const mission = await runtime.start({ cents: 900 });
  await runtime.advance("10m");
  expect(await mission.result()).toMatchObject({ status: "failed", reason: expect.stringContaining("120000 ms") });
});

test("a restart can take days and bring a new release, whose policy is then in force", async () => {
  const runtime = await openTest(shop().colony);
  await runtime.restart({ downFor: "2d", colony: shop({ policy: { approval: {} } }).colony });
  expect(runtime.now().toISOString()).toBe("2026-01-07T12:00:00.000Z");
  expect(await (await runtime.start({ cents: 1 })).result({ until: "waiting" })).toMatchObject({ status: "waiting" });
});

test("a time with no zone, a bad duration and an unknown action or crash point are refused by name", async () => {
  const { colony, refund } = shop();
  await expect(openTest(colony, { now: "2026-03-09T13:30" })).rejects.toThrow("a time with its zone");
  const runtime = await openTest(colony);
  for (const bad of ["2 days", -1, Number.NaN]) await expect(runtime.advance(bad)).rejects.toThrow(`not ${bad}`);
  expect(() => runtime.crash("after-send", { name: "refnud" })).toThrow("no action refnud");
  expect(() => runtime.crash("during", refund)).toThrow('not "during"');
});

// A release changes dollars to cents while work is under way.
import { expect, test } from "vitest";
import { z } from "zod";
import { policyDocuments } from "../../sdk/define/documents.ts";
import { fact } from "../../sdk/index.ts";
import { publishRelease } from "../../sdk/runtime/client/publishing.ts";
import { never } from "../scenarios/desk.ts";
import { openRig } from "../support/rig.ts";
import { approveAll, CENTS, check, go, heldIn, shop } from "./shop.ts";

const NO_MIGRATE = { ...CENTS, migrate: undefined };

async function deployed(from, to, { crash = false } = {}) {
  const runtime = await openRig(from);
  const mission = await runtime.start({ dollars: 120 }, { id: "m" });
  await runtime.advance(0);
  const report = await check(runtime, to);
  await runtime.restart({ colony: to, crash });
  return { runtime, mission, report };
}

test("a step's result of 120 that waits to be the input is paid as 12,000 cents", async () => {
  const { planned, amounts } = shop();
  const { runtime, mission, report } = await deployed(planned(), planned({ refund: CENTS }));
  expect(report).toMatchObject({ ok: true, openMissions: 1, findings: [{ kind: "migrated", examples: ["m"] }] });
  await runtime.send("m", go, {});
  expect(await mission.result()).toMatchObject({ status: "done" });
  expect(amounts()).toEqual([12_000]);
});

test("with no migrate it is held by name, until a release has one, two versions on", async () => {
  const { planned, amounts } = shop();
  const { runtime, mission, report } = await deployed(planned(), planned({ refund: NO_MIGRATE }));
  const reason = expect.stringMatching(/refund was proposed at version 1.*no migrate/);
  expect(report).toMatchObject({ ok: false, findings: [{ kind: "held", missions: 1, reason }] });
  await runtime.send("m", go, {});
  expect(await heldIn(runtime)).toEqual([{ mission: "m", reason }]);
  expect(await runtime.status()).toMatchObject({ missions: { waiting: 1 }, waiting: [{ on: "release" }] });

  const third = { ...CENTS, version: 3, migrate: { ...CENTS.migrate, 2: (old) => ({ amount: old.amount + 1 }) } };
  await runtime.restart({ colony: planned({ refund: third }) });
  expect(await mission.result()).toMatchObject({ status: "done" });
  expect([amounts(), await heldIn(runtime)]).toEqual([[12_001], []]);
});

test("an input that new code builds for an old plan is never converted twice: it is held until a person decides", async () => {
  const { planned, amounts } = shop();
  const waits = "before";
  const { runtime, mission, report } = await deployed(planned({ waits }), planned({ waits, refund: CENTS }));
  const reason = expect.stringContaining("would build the input of refund from values that were made for another");
  expect(report.findings).toMatchObject([{ kind: "held", reason }]);
  await runtime.send("m", go, {});
  expect(await heldIn(runtime)).toEqual([{ mission: "m", reason }]);

  // The old release must not take the new code's 12,000 for dollars either.
  await runtime.restart({ colony: planned({ waits }) });
  expect([amounts(), await heldIn(runtime)]).toMatchObject([
    [],
    [{ reason: expect.stringContaining("later release") }],
  ]);
  await expect(runtime.release("m")).rejects.toThrow("deploy the later release and use pawl release");
  await runtime.restart({ colony: planned({ waits, refund: CENTS }) });
  await runtime.release("m");
  expect(await mission.result()).toMatchObject({ status: "done" });
  expect(amounts()).toEqual([12_000]);
  await expect(runtime.release("m")).rejects.toThrow("not_waiting");
});

test.each(["rolled back", "cancelled"])(
  "a recorded 120 is not given to the new action, and the mission can be %s",
  async (how) => {
    const { coded, amounts } = shop();
    async function run({ dollars }, { record, propose, attempt }, refund) {
      const amount = await record("amount", () => dollars);
      if (attempt === 1) await propose(refund, { amount: "flush" }).then(never);
      return propose(refund, { amount });
    }
    const { runtime, mission } = await deployed(coded({ run }), coded({ run, refund: CENTS }), { crash: true });
    expect(await heldIn(runtime)).toMatchObject([{ mission: "m" }]);
    if (how === "cancelled") await runtime.cancel("m");
    else await runtime.restart({ colony: coded({ run }) });
    expect((await mission.result()).status).toBe(how === "cancelled" ? "cancelled" : "done");
    expect([amounts(), await heldIn(runtime)]).toEqual([how === "cancelled" ? [] : [120], []]);
  },
);

test("a waiting approval is migrated, shown in cents, and matched by the new code", async () => {
  const { coded, amounts } = shop();
  const gate = { approval: {} };
  const { runtime, mission, report } = await deployed(coded({ gate }), coded({ gate, refund: CENTS }));
  expect(report).toMatchObject({ ok: true, findings: [{ kind: "migrated" }] });
  await runtime.advance(0);
  expect(await runtime.approvals()).toMatchObject([{ input: { amount: 12_000 } }]);
  await approveAll(runtime);
  expect(await mission.result()).toMatchObject({ status: "done", output: { status: "applied" } });
  expect(amounts()).toEqual([12_000]);
});

test("a migration is undone by a rollback", async () => {
  const { coded, amounts } = shop();
  const gate = { approval: {} };
  const { runtime, mission } = await deployed(coded({ gate }), coded({ gate, refund: CENTS }));
  await runtime.advance(0);
  await runtime.restart({ colony: coded({ gate }) });
  await runtime.advance(0);
  expect(await runtime.approvals()).toMatchObject([{ input: { amount: 120 } }]);
  await approveAll(runtime);
  expect([(await mission.result()).status, amounts()]).toEqual(["done", [120]]);
});

test("a retry under the new version matches the effect that the old one made", async () => {
  const { coded, amounts } = shop();
  const run = ({ dollars }, { propose }, refund) => propose(refund, { amount: dollars }).then(never);
  const { mission } = await deployed(coded({ run }), coded({ refund: CENTS }), { crash: true });
  expect(await mission.result()).toMatchObject({ status: "done", output: { receipt: { number: 1 } } });
  expect(amounts()).toEqual([120]);
});

test.each([
  { refund: CENTS, expected: [{ amount: 12_000 }] },
  { refund: NO_MIGRATE, expected: [] },
])("an undo is migrated too, or held: $expected", async ({ refund, expected }) => {
  const { planned, undone } = shop();
  const waits = "after";
  const { runtime, report } = await deployed(planned({ waits }), planned({ waits, refund }));
  expect(report).toMatchObject({ ok: expected.length > 0, findings: [{ reason: expect.stringContaining("undone") }] });
  await runtime.cancel("m");
  expect([(await heldIn(runtime)).length, undone]).toEqual([1 - expected.length, expected]);
});

test("a migrate that throws holds the mission, and says why", async () => {
  const { planned, paid } = shop();
  const migrate = { 1: (old) => old.nothing.here };
  const { runtime } = await deployed(planned(), planned({ refund: { ...CENTS, migrate } }));
  await runtime.send("m", go, {});
  expect(await heldIn(runtime)).toMatchObject([{ reason: expect.stringContaining("migrate from version 1 threw") }]);
  expect(paid).toEqual([]);
});

test("a worker that now reads a fact is held, and a release gives it the new capability", async () => {
  const { planned, amounts } = shop();
  const rate = fact({ name: "rate", input: z.object({}), output: z.number(), fetch: () => 2 });
  const assessor = {
    reads: [rate],
    run: async ({ dollars }, { read }) => ({ amount: dollars * (await read(rate, {})) }),
  };
  const { runtime, mission, report } = await deployed(
    planned({ waits: "before" }),
    planned({ waits: "before", assessor }),
  );
  const reason = expect.stringContaining("assess would now read rate");
  expect(report.findings).toMatchObject([{ kind: "held", reason }]);
  await runtime.send("m", go, {});
  expect(await heldIn(runtime)).toMatchObject([{ reason }]);
  await runtime.release("m");
  expect([(await mission.result()).status, amounts()]).toEqual(["done", [240]]);
});

test("migrate needs every step", () => {
  const { planned } = shop();
  for (const version of [3, "two"]) expect(() => planned({ refund: { ...CENTS, version } })).toThrow("migrate needs");
});

test("an old publication that comes late holds the new release's work, until that is published again", async () => {
  const { coded, amounts } = shop();
  const [dollars, cents] = [coded(), coded({ refund: CENTS })];
  const runtime = await openRig(cents);
  const publish = (release) => runtime.rig.drive(publishRelease(runtime.rig.session.client, policyDocuments(release)));
  await publish(dollars);
  const mission = await runtime.start({ dollars: 120 });
  const reason = expect.stringContaining("is now at version 1");
  expect([await heldIn(runtime), amounts()]).toMatchObject([[{ reason }], []]);
  await publish(cents);
  expect([(await mission.result()).status, amounts()]).toEqual(["done", [12_000]]);
});

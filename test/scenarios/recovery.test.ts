// Effects in doubt. As everywhere that `openRig` is used, each test ends in a clean audit.
import { Refused } from "pawl";
import { expect, test } from "vitest";
import { openRig } from "../support/rig.ts";
import { never, outcomeOf, payDesk } from "./desk.ts";

const DAY_MS = 86_400_000;
const REFUND = { account: "A", cents: 4_000 };

test("case 1: a refund whose executor dies before recording it is paid once, and its receipt looked up", async () => {
  const { bank, colony } = payDesk({}, { definition: { findable: true } });
  const runtime = await openRig(colony);
  runtime.crash("after-send", bank.action);
  const mission = await runtime.start(REFUND);
  expect((await mission.result()).output).toEqual({ status: "applied", receipt: { number: 1 } });
  expect(bank.received).toEqual([REFUND]);
  expect(await runtime.explain(mission.id)).toContain("applied (known by lookup)");
});

test("case 1: with a target that can neither deduplicate nor be asked, it is unknown until a person says", async () => {
  const { bank, colony } = payDesk({});
  const runtime = await openRig(colony);
  runtime.crash("after-send", bank.action);
  const mission = await runtime.start(REFUND);
  await runtime.restart({ downFor: "30d" });
  await runtime.advance("30d");
  const { waiting } = await mission.result({ until: "waiting" });
  expect(waiting).toMatchObject([{ on: "unknown" }]);
  await runtime.resolve(waiting[0].id, { status: "applied", receipt: { number: 1 }, by: "ops", note: "statement" });
  expect((await mission.result()).output).toEqual({ status: "applied", receipt: { number: 1 } });
  expect(bank.received).toEqual([REFUND]);
});

test("case 17: a hung holder of K stops only K, is shown to an operator, and K moves once it is resolved", async () => {
  const { bank, colony } = payDesk({ lock: "input.account" });
  bank.before = ({ cents }) => cents === 1 && never();
  const runtime = await openRig(colony);
  const hung = await runtime.start({ account: "K", cents: 1 });
  const queued = await runtime.start({ account: "K", cents: 2 });
  expect(await outcomeOf(runtime, 3, "L")).toMatchObject({ status: "applied" });
  await runtime.advance("1d");
  expect(bank.amounts()).toEqual([3]);

  const { locks } = await runtime.status();
  expect(locks).toMatchObject([{ name: "K", mission: hung.id, queued: [expect.any(String)] }]);
  const { waiting } = await queued.result({ until: "waiting" });
  expect(waiting).toMatchObject([{ on: "lock", reason: expect.stringContaining(locks[0].heldBy) }]);
  await runtime.resolve(locks[0].heldBy, { status: "failed", note: "The bank has no trace of it." });
  expect((await queued.result()).output).toMatchObject({ status: "applied" });
  expect(bank.amounts()).toEqual([3, 2]);
});

test.each([
  { findable: true, expected: { status: "done", output: { status: "applied" } } },
  { findable: false, expected: { status: "waiting", waiting: [{ on: "unknown" }] } },
])("case 21: two days after a crash, a key kept for one is not sent again (lookup: $findable)", async (given) => {
  const { bank, colony } = payDesk({}, { definition: { findable: given.findable, idempotent: { forMs: DAY_MS } } });
  const runtime = await openRig(colony);
  runtime.crash("after-send", bank.action, { downFor: "2d" });
  const mission = await runtime.start(REFUND);
  await runtime.advance("1h");
  expect(await mission.result({ until: "waiting" })).toMatchObject(given.expected);
  expect(bank.received).toEqual([REFUND]);
});

test("case 21: a 401 to the resend of a call that landed frees no reservation", async () => {
  const gate = { caps: [{ name: "all", sum: "input.cents", max: 5_000 }] };
  const { bank, colony } = payDesk(gate, { definition: { idempotent: { forMs: DAY_MS } } });
  bank.after = () => Promise.reject(new Error("the connection was reset"));
  bank.before = () => bank.received.length > 1 && Promise.reject(new Refused("401"));
  const runtime = await openRig(colony);
  const mission = await runtime.start(REFUND);
  await runtime.advance("2d");
  const { waiting } = await mission.result({ until: "waiting" });
  expect(waiting).toMatchObject([{ on: "unknown", reason: expect.stringContaining("401") }]);
  expect(await outcomeOf(runtime, 4_000)).toMatchObject({ code: "cap_exceeded" });
  expect(bank.received).toHaveLength(2);
  expect(bank.total()).toBe(4_000);
});

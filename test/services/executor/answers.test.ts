// What the executor makes of the values that `execute` and `lookup` return.
import { action } from "pawl";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { sleep } from "../../../infra/time/clock.ts";
import { desk, never, target } from "../../scenarios/desk.ts";
import { onTestClock } from "../../sdk/adapters/running.ts";
import { openRig } from "../../support/rig.ts";

/** An action whose input picks one of these answers. */
const answering = (answers: unknown[], more = (_pick) => ({})) => {
  const pick = ({ index }) => answers[index];
  const input = z.object({ index: z.int(), status: z.string().optional() });
  return action({ name: "pay", input, reversibility: "irreversible", execute: pick, ...more(pick) });
};

test("a returned failure leaves the effect in doubt, and is quoted", async () => {
  const answers = [
    new Response("no funds", { status: 500 }),
    Response.json({ ok: false, error: "no funds" }),
    new Error("no funds"),
    { isError: true, content: "no funds" },
    { data: null, error: { message: "no funds" } },
    { data: { refund: { userErrors: [{ message: "no funds" }] } } },
    { status: 402, data: "no funds", headers: {}, config: {} },
    { id: "r1", status: "failed", why: "no funds" },
  ];
  const { perform } = await onTestClock(answering(answers));
  for (const index of answers.keys())
    expect((await perform({ index })).waiting).toMatchObject([
      { on: "unknown", reason: expect.stringContaining("no funds") },
    ]);
});

test("a response of 500 is no receipt, though the application's server has replaced the global class", async () => {
  const answer = new Response("no funds", { status: 500 });
  vi.stubGlobal("Response", class extends Response {});
  onTestFinished(() => vi.unstubAllGlobals());
  const { perform } = await onTestClock(answering([answer]));
  expect((await perform({ index: 0 })).waiting).toMatchObject([{ on: "unknown" }]);
});

test("an ordinary receipt is applied, even one that repeats a status of failed from the input", async () => {
  const answers = [undefined, 0, [], { error: null, errors: [] }, { status: "failed" }, Response.json({ id: "r1" })];
  const receipts = [null, ...answers.slice(1, -1), { status: 200, body: { id: "r1" } }];
  const { perform } = await onTestClock(answering(answers));
  for (const [index, receipt] of receipts.entries())
    expect((await perform({ index, status: "failed" })).effects).toMatchObject([{ status: "applied", receipt }]);
});

test("a lookup's value that is no receipt neither applies the effect nor sends it again", async () => {
  const answers = [
    false,
    0,
    "",
    [],
    {},
    { found: false },
    { rows: [], rowCount: 0 },
    new Response("", { status: 404 }),
  ];
  let sends = 0;
  const execute = () => Promise.reject(new Error(`send ${++sends} was lost`));
  const lookup = (pick) => (input) => (pick(input) instanceof Response ? pick(input).clone() : pick(input));
  const { perform } = await onTestClock(
    answering(answers, (pick) => ({ execute, lookup: lookup(pick), landsWithinMs: 0 })),
  );
  for (const index of answers.keys())
    expect((await perform({ index })).waiting).toMatchObject([
      { on: "unknown", reason: expect.stringContaining("no receipt") },
    ]);
  expect(sends).toBe(answers.length);
});

async function slowBank(before: (clock, bank) => unknown) {
  const bank = target("pay", { findable: true, timeoutMs: 5_000, landsWithinMs: 1_000 });
  const runtime = await openRig(desk(bank.action, { actions: { pay: {} } }));
  bank.before = (_input, { key }) => before(runtime.world.clock, key);
  const mission = await runtime.start({ account: "A", cents: 5 });
  await runtime.advance("5m");
  return { bank, result: await mission.result({ until: "waiting" }) };
}

test.each([7_000, 70_000])("a target that takes %i ms is paid once, however short landsWithinMs is", async (ms) => {
  const { bank, result } = await slowBank((clock) => sleep(clock, ms));
  expect(bank.received).toHaveLength(1);
  expect(result.effects).toMatchObject([{ status: "applied", receipt: { number: 1 } }]);
});

test("a call that never ends is not sent again", async () => {
  const { bank, result } = await slowBank(never);
  expect(bank.received).toHaveLength(1);
  expect(result.waiting).toMatchObject([{ on: "unknown", reason: expect.stringContaining("has not returned") }]);
});

test.each([
  ["lands after execute has thrown is found", true, 1],
  ["never lands is sent again", false, 2],
])("a request that %s", async (_what, lands, sends) => {
  const bank = target("pay", { findable: true, timeoutMs: 30_000, landsWithinMs: 10_000 });
  const runtime = await openRig(desk(bank.action, { actions: { pay: {} } }));
  const { clock } = runtime.world;
  bank.before = async (input, { key }) => {
    if (bank.received.length > 1) return;
    await sleep(clock, 20_000);
    if (lands) clock.after(9_000, () => bank.applied.push({ ...input, key }));
    throw new Error("the connection was reset");
  };
  const mission = await runtime.start({ account: "A", cents: 5 });
  await runtime.advance("1m");
  expect((await mission.result()).effects).toMatchObject([{ status: "applied" }]);
  expect([bank.received.length, bank.applied.length]).toEqual([sends, 1]);
});

const circular = { id: "r1", cents: 5 };
Object.assign(circular, { self: circular });
const lines = Array.from({ length: 3_000 }, (_, id) => ({ id, text: "x".repeat(600) }));
const small = Array.from({ length: 30_000 }, (_, id) => ({ id }));

test.each([
  ["is over 200 KB", { id: "r1", cents: 5, pdf: "x".repeat(3_000_000) }, undefined, { id: "r1", cents: 5 }],
  ["has many long lines", { id: "r1", lines }, undefined, { id: "r1", lines: lines.map(({ id }) => ({ id })) }],
  ["has more ids than fit", { id: "r1", voucher: "v1", small }, undefined, { id: "r1", voucher: "v1" }],
  ["has long numbers", { id: 2n ** 64n, at: 2 ** 60 }, undefined, { id: "18446744073709551616", at: String(2 ** 60) }],
  ["is circular", circular, undefined, { id: "r1", cents: 5 }],
  [
    "misses its schema",
    { cents: "5", card: "4242", voucher: "v1", data: { refundId: 7, name: "Ann" } },
    z.object({ id: z.string(), cents: z.int() }),
    { cents: "5", voucher: "v1", data: { refundId: 7 } },
  ],
])("compensate gets what it needs of a receipt that %s", async (_how, answer, receipt, kept) => {
  const undone = [];
  const compensate = (_input, context) => void undone.push([context.receipt, context.receipt.voucher][0]);
  const bank = target("pay", { execute: () => answer, receipt, reversibility: "compensable", compensate });
  const run = async (input, { propose }) => {
    await propose(bank.action, input);
    await never();
  };
  const runtime = await openRig(desk(bank.action, { actions: { pay: {} } }, { clerk: { run } }), {
    logLevel: "silent",
  });
  const mission = await runtime.start({ account: "A", cents: 5 });
  await runtime.restart();
  await runtime.cancel(mission.id);
  await mission.result();
  expect(undone).toEqual([kept]);
});

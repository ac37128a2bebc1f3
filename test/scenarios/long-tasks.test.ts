// A task that waits many times keeps its code in memory, and can be run from its history whenever that is lost.
import { worker } from "pawl";
import { expect, test } from "vitest";
import { z } from "zod";
import { openRig } from "../support/rig.ts";
import { desk, latch, target } from "./desk.ts";

const WAITS = 60;
const ALL = Array.from({ length: WAITS }, (_, index) => index);
const ATTENDED = { actions: { pay: { approval: {} } } };

async function approveAll(runtime, before = async (_index) => {}) {
  for (const index of ALL) {
    await runtime.advance(0);
    await before(index);
    await runtime.approve((await runtime.approvals())[0].id);
  }
}

test("approvals in a row run the code from the top only while it is short, and after a restart", async () => {
  const bank = target();
  let runs = 0;
  async function run(_input, { propose, record }) {
    runs++;
    for (const index of ALL) await propose(bank.action, { account: "A", cents: await record("cents", () => index) });
  }
  const runtime = await openRig(desk(bank.action, ATTENDED, { clerk: { run } }));
  const mission = await runtime.start({ account: "A", cents: 0 });
  await approveAll(runtime, async (index) => (index === 40 ? runtime.restart({ crash: true }) : undefined));
  expect((await mission.result()).status).toBe("done");
  expect(bank.amounts()).toEqual(ALL);
  expect(runs).toBeLessThan(15);
});

test("delegations in a row do likewise", async () => {
  const echo = worker({ name: "echo", input: z.int(), run: (number) => number });
  let runs = 0;
  async function run(_input, { delegate }) {
    runs++;
    const outputs = [];
    for (const index of ALL) outputs.push((await delegate("echo", echo, index)).output);
    return outputs;
  }
  const runtime = await openRig(desk([], {}, { clerk: { run, delegates: [echo] } }));
  expect((await (await runtime.start({ account: "A", cents: 0 })).result()).output).toEqual(ALL);
  expect(runs).toBeLessThan(15);
});

test("code that moves by I/O of its own while it is parked does nothing until it has a grant", async () => {
  const bank = target();
  const io = latch();
  async function run(_input, { propose }) {
    const late = io.opened.then(() => propose(bank.action, { account: "A", cents: 999 }, { key: "late", wait: false }));
    for (const cents of ALL) await propose(bank.action, { account: "A", cents }, { key: `pay ${cents}` });
    await late;
  }
  const policy = { actions: { pay: { approval: { when: "input.cents != 999" } } } };
  const runtime = await openRig(desk(bank.action, policy, { clerk: { run } }));
  const mission = await runtime.start({ account: "A", cents: 0 });
  await approveAll(runtime, async (index) => {
    if (index !== 30) return;
    io.open();
    await runtime.advance(0);
    expect(bank.amounts()).toHaveLength(30);
  });
  expect((await mission.result()).status).toBe("done");
  expect(bank.amounts().toSorted((a, b) => a - b)).toEqual([...ALL, 999]);
});

test("a task may record thousands of values, and a retry gets them all", async () => {
  let computed = 0;
  async function run(_input, { record, attempt }) {
    let sum = 0;
    for (let index = 0; index < 2_500; index++) sum += await record("n", () => ++computed);
    if (attempt === 1) throw new Error("once more");
    return sum;
  }
  const runtime = await openRig(desk([], {}, { clerk: { run } }));
  expect((await (await runtime.start({ account: "A", cents: 0 })).result()).output).toBe((2_500 * 2_501) / 2);
});

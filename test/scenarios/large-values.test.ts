// Large values are stored apart, and rules and plans still read them.
import { colony, fact, plan, verifier, worker } from "pawl";
import { expect, test } from "vitest";
import { z } from "zod";
import { openRig } from "../support/rig.ts";
import { desk, target } from "./desk.ts";

const Text = z.object({ text: z.string() });
/** As many bytes as one value may have, in characters of three bytes. */
const largest = (mark) => ({ text: mark + "語".repeat(66_600) });

test("every value at its limit at once stops no journal, through a panel, an approval, an undo and a restart", async () => {
  const sizes = [];
  const bank = target("pay", { input: Text, reversibility: "compensable", compensate: () => largest("u") });
  bank.after = () => largest("r");
  const big = fact({ name: "big", input: Text, output: Text, fetch: () => largest("f") });
  const check = ({ value, facts, task }) => {
    sizes.push([value, facts.big, task.input].map(({ text }) => text.length));
    return { approve: true };
  };
  const verifiers = ["voter", "shadow"].map((name) => verifier({ name, check }));
  const gate = { facts: { big: { text: "input.text" } }, verify: { by: ["voter"], shadow: ["shadow"] }, approval: {} };
  async function run(_input, { propose, record }) {
    await record("notes", () => largest("n"));
    await propose(bank.action, largest("i"));
    throw new Error("undo it");
  }
  const policy = { actions: { pay: { ...gate, undo: gate } } };
  const runtime = await openRig(
    desk(bank.action, policy, { clerk: { input: Text, run, attempts: 1 }, facts: [big], verifiers }),
  );
  const mission = await runtime.start({ text: "語".repeat(2_000_000) });
  for (const _ of ["pay", "undo"]) {
    await mission.result({ until: "waiting" });
    await runtime.restart({ crash: true });
    await runtime.approve((await runtime.approvals())[0].id);
  }
  const { effects } = await mission.result();
  expect(effects).toMatchObject([{ status: "applied" }, { status: "applied", undo: true }]);
  expect(sizes).toEqual(Array(4).fill([66_601, 66_601, 2_000_000]));
});

test("a rule reads into a large input of the mission", async () => {
  const bank = target();
  const require = [
    { name: "listed", check: "input.account in mission.input.accounts && size(task.input.accounts) == 20000" },
  ];
  const run = async (_input, { propose }) => [
    (await propose(bank.action, { account: "account-19999", cents: 1 })).status,
    (await propose(bank.action, { account: "stranger", cents: 1 })).code,
  ];
  const input = z.object({ accounts: z.array(z.string()) });
  const runtime = await openRig(desk(bank.action, { actions: { pay: { require } } }, { clerk: { input, run } }));
  const accounts = Array.from({ length: 20_000 }, (_, index) => `account-${index}`);
  expect((await (await runtime.start({ accounts })).result()).output).toEqual(["applied", "rule_failed"]);
});

test("a plan gathers more than an event can hold, and branches on an item of a large list", async () => {
  const Row = z.object({ kind: z.string(), text: z.string() });
  const echo = worker({ name: "echo", input: Row, output: Row, run: (row) => row });
  const steps = (rows, p) => p.each(rows, { max: 100 }, (row) => p.match(row.kind, { keep: () => p.run(echo, row) }));
  const runtime = await openRig(
    colony({ name: "desk", plans: [plan({ name: "job", input: z.array(Row), steps })], policy: {} }),
  );
  const rows = Array.from({ length: 100 }, (_, index) => ({ kind: "keep", text: String(index).repeat(1_800) }));
  const mission = await runtime.start(rows);
  expect((await mission.result()).output).toEqual(rows);
});

test("a rule reads all of a mission's effects, however many", async () => {
  const bank = target();
  const require = [
    {
      name: "counts-up",
      check: "input.cents == size(effects.pay) && sum(effects.pay.map(each, each.input.cents)) < 11000",
    },
  ];
  async function run(_input, { propose }) {
    for (let cents = 0; ; cents++)
      if ((await propose(bank.action, { account: "A", cents })).status !== "applied") return cents;
  }
  const runtime = await openRig(desk(bank.action, { actions: { pay: { require } } }, { clerk: { run } }));
  expect((await (await runtime.start({ account: "A", cents: 0 })).result()).output).toBe(149);
});

// Where a model draws each round's steps afresh, an effect of an earlier round is not made again.
import { colony, plan, worker } from "pawl";
import { expect, test } from "vitest";
import { z } from "zod";
import { openRig } from "../support/rig.ts";
import { Payment, requestFor, target } from "./desk.ts";
import { eventsIn } from "./wiring.ts";

const Orders = z.array(z.object({ worker: z.string(), input: z.unknown() }));
const paying = (cents) => ({ worker: "payer", input: { account: "A", cents } });
const MAIL = { worker: "mailer", input: null };

/** `rounds` are the model's orders. The mail fails in all but the last of them. */
async function run(pattern, rounds, { gate = {}, definition = {}, waits = () => true } = {}) {
  const bank = target("pay", definition);
  let round = -1;
  const payer = worker({
    name: "payer",
    input: z.any(),
    may: [bank.action],
    run: (order, { propose }) => propose(bank.action, Payment.parse(order.input ?? order), { wait: waits(round) }),
  });
  const mailer = worker({
    name: "mailer",
    input: z.any(),
    attempts: 1,
    run() {
      if (round < rounds.length - 1) throw new Error("the mail server is down");
    },
  });
  const model = (key) =>
    worker({
      name: "model",
      input: z.any(),
      output: z.object({ [key]: Orders }),
      run: () => ({ [key]: rounds[++round] ?? [] }),
    });
  const workers = [payer, mailer];
  const steps = (goal, p) =>
    pattern === "planAndExecute"
      ? p.planAndExecute(goal, { planner: model("steps"), workers })
      : p.supervise(goal, { supervisor: model("orders"), workers });
  const plans = [plan({ name: "job", input: z.null(), steps })];
  const runtime = await openRig(colony({ name: "desk", plans, policy: { actions: { pay: gate } } }));
  return { bank, runtime, mission: await runtime.start(null) };
}

const PATTERNS = ["planAndExecute", "supervise"];

test.each(PATTERNS)("%s: a payment that each new plan lists again is made once", async (pattern) => {
  const { bank, mission } = await run(pattern, Array(3).fill([paying(100), MAIL]));
  expect((await mission.result()).status).toBe("done");
  expect(bank.amounts()).toEqual([100]);
});

test.each(PATTERNS)("%s: each earlier payment answers one equal step, and any other step is made", async (pattern) => {
  const twice = [paying(100), paying(100)];
  const { bank, mission } = await run(pattern, [
    [...twice, MAIL],
    [...twice, paying(7), MAIL],
    [paying(7), ...twice, paying(100)],
  ]);
  expect((await mission.result()).status).toBe("done");
  expect(bank.amounts()).toEqual([100, 100, 7, 100]);
});

test("an action whose repeats are meant is made in each round", async () => {
  const { bank, mission } = await run("planAndExecute", Array(2).fill([paying(100), MAIL]), {
    definition: { repeatable: true },
  });
  await mission.result();
  expect(bank.amounts()).toEqual([100, 100]);
});

test("a later round joins a payment that still waits for a person, and is woken by it after a restart", async () => {
  const options = { gate: { approval: {} }, waits: (round) => round > 0 };
  const { bank, runtime, mission } = await run("planAndExecute", Array(2).fill([paying(100), MAIL]), options);
  await mission.result({ until: "waiting" });
  await runtime.restart({ crash: true });
  expect(await runtime.approvals()).toHaveLength(1);
  await runtime.approve(await requestFor(runtime, 100));
  expect(await mission.result()).toMatchObject({ status: "done", output: { outputs: [{ status: "applied" }, null] } });
  expect(bank.amounts()).toEqual([100]);
  expect(eventsIn(runtime, "verdicts", "ConsentRequested")).toHaveLength(1);
});

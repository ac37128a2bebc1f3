// The CPU of one task that waits many times in a row: long-task.js FOLDER approvals|delegations
import { setTimeout } from "node:timers/promises";
import { action, colony, open, worker } from "pawl";
import { z } from "zod";
import { printFigures } from "../figures.ts";

const [data = "", kind] = process.argv.slice(2);
const pay = action({ name: "pay", input: z.int(), reversibility: "irreversible", execute: (id) => ({ id }) });
const echo = worker({ name: "echo", input: z.int(), run: (number) => number });
const long = worker({
  name: "long",
  input: z.int(),
  may: [pay],
  delegates: [echo],
  async run(waits, { propose, delegate }) {
    for (let index = 0; index < waits; index++)
      await (kind === "approvals" ? propose(pay, index) : delegate("echo", echo, index));
  },
});
const runtime = await open(colony({ name: "long", workers: [long], policy: { actions: { pay: { approval: {} } } } }), {
  data,
});

async function cpuMsOf(waits: number): Promise<number> {
  const before = process.cpuUsage();
  const mission = await runtime.start(waits);
  for (let left = kind === "approvals" ? waits : 0; left > 0; ) {
    const [request] = await runtime.approvals();
    await (request ? runtime.approve(request.id) : setTimeout(1));
    if (request) left--;
  }
  await mission.result();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1_000;
}

await cpuMsOf(1_000); // warms up
const [cpuMsOf100, cpuMsOf1000] = [await cpuMsOf(100), await cpuMsOf(1_000)];
printFigures({ kind, cpuMsOf100, cpuMsOf1000, ratio: cpuMsOf1000 / cpuMsOf100 });
await runtime.close();

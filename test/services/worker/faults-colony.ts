// A colony whose worker misbehaves as its row says. The target is the file paid.txt in the working folder.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { action, colony, type WorkerContext, worker } from "pawl";
import { z } from "zod";

const pay = action({
  name: "pay",
  input: z.string(),
  reversibility: "irreversible",
  async execute(fault) {
    await sleep(100);
    appendFileSync("paid.txt", `${fault}\n`);
  },
});

const fail = () => Promise.reject(new Error("no price"));

const FAULTS: Record<string, (context: WorkerContext) => unknown> = {
  none() {},
  async "awaited late"({ record }) {
    const price = record("price", fail);
    await record("stock", () => sleep(50, 1));
    await price;
  },
  "stray rejection": () => [fail(), sleep(200)][1],
  timer() {
    setTimeout(() => {
      throw new Error("from a timer");
    });
    return sleep(200);
  },
  "no prototype"() {
    throw Object.create(null);
  },
  exit: () => process.exit(0),
  "propose in record": ({ record, propose }) => record("paid", () => propose(pay, "inside")),
  busy() {
    appendFileSync("runs.txt", "ran\n");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1_000);
  },
};

const clerk = worker({
  name: "clerk",
  input: z.object({ fault: z.string() }),
  may: [pay],
  attempts: 1,
  async run({ fault }, context) {
    await FAULTS[fault]?.(context);
    await context.propose(pay, fault);
  },
});

export default colony({ name: "faults", workers: [clerk], policy: { actions: { pay: {} } } });

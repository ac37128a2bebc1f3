// One phase of the scale benchmark, as a process that prints its figures: scale.js PHASE DATA FROM TO
import { setTimeout as sleep, setImmediate as turn } from "node:timers/promises";
import { colony, message, open, plan } from "pawl";
import { z } from "zod";
import { printFigures, quantile } from "../figures.ts";
import { gatedColony, inputOf } from "../gated/colony.ts";

const [phase, data, from, to] = process.argv.slice(2) as [keyof typeof PHASES, string, string, string];
const IDLE_SECONDS = 20;

// A simulated bank in the same process, so that only the runtime's own costs can grow.
let receipts = 0;
const bank = { pay: (key: string) => turn({ key, receipt: ++receipts }), find: async () => null };
const APPROVAL = `    approval: { when: 'input.reference.startsWith("asks-")', expiresIn: 3d }`;
const gated = gatedColony(bank, APPROVAL);

async function inLanes(work: (index: number) => Promise<unknown>): Promise<void> {
  let next = Number(from);
  await Promise.all(
    Array.from({ length: 64 }, async () => {
      while (next < Number(to)) await work(next++);
    }),
  );
}

const rssMiB = () => process.memoryUsage.rss() / 2 ** 20;

const PHASES = {
  /** Runs of ten steps. It is then killed, as in a crash. */
  async write() {
    const runtime = await open(gated, { data });
    const begun = performance.now();
    await inLanes(async (index) => {
      const id = `run-${index}`;
      const { status, reason } = await (await runtime.start(inputOf(id, 10), { id })).result();
      if (status !== "done") throw new Error(reason);
    });
    return {
      seconds: (performance.now() - begun) / 1_000,
      rssMiB: rssMiB(),
      peakMiB: process.resourceUsage().maxRSS / 1_024,
    };
  },

  /** Missions of one step, each of which waits for a person. It is then killed. */
  async ask() {
    const runtime = await open(gated, { data });
    await inLanes(async (index) => (await runtime.start(inputOf(`asks-${index}`, 1))).result({ until: "waiting" }));
    return { rssMiB: rssMiB() };
  },

  /** From the process's start to a new mission's end. */
  async restart() {
    const runtime = await open(gated, { data });
    await (await runtime.start(inputOf(`after-${Date.now()}`, 1))).result();
    return { restartMs: performance.now(), rssMiB: rssMiB() };
  },

  async wait() {
    const said = message({ name: "said", payload: z.null() });
    const waiting = plan({ name: "waiting", input: z.int(), steps: (_, p) => p.wait(said, { timeout: "3d" }) });
    const runtime = await open(colony({ name: "waiting", plans: [waiting], policy: {} }), { data });
    await inLanes((index) => runtime.start(index));
    const { missions } = await runtime.status();
    const cpuMs: number[] = [];
    for (let second = 0; second < IDLE_SECONDS; second++) {
      const before = process.cpuUsage();
      await sleep(1_000);
      const { user, system } = process.cpuUsage(before);
      cpuMs.push((user + system) / 1_000);
    }
    // The median leaves out the last save of the caches, and the collection that V8 makes once a process falls idle.
    return { waiting: missions.waiting, cpuMsPerSecond: quantile(cpuMs, 0.5), rssMiB: rssMiB() };
  },
};

printFigures(await PHASES[phase]());
process.kill(process.pid, "SIGKILL");

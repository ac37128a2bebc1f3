// npm run bench:services -- [handover|new-copy|scaling] [--steps N]. See docs/explanation/performance.md.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { startLocalKafka } from "../../scripts/kafka/local.ts";
import { printFigures, quantile } from "../figures.ts";
import { openDeployment, stop } from "./deployment.ts";

const command = new Command("bench:services")
  .argument("[only]")
  .option("--steps <n>", "the log's size", Number, 1_000_000)
  .parse();
const [only] = command.args;
const runs = (name: string) => only === undefined || only === name;
const ROUNDS = 3;
const WARM_UP_MS = 20_000;
const MEASURED_MS = 15_000;
// biome-ignore format: a row for each
const LAYOUTS: [partitions: number, copies: number][] = [[1, 1], [4, 1], [16, 1], [2, 2], [4, 2]];

const folder = mkdtempSync(join(tmpdir(), "pawl-bench-"));
const kafka = await startLocalKafka({ directory: join(folder, "kafka") });

/** The longest time with no payment, when the copy that owns the partition is stopped under load. */
async function handover(): Promise<void> {
  const PAYMENTS_FILE = join(folder, "payments.txt");
  const { serve, load, publishPolicy, close } = openDeployment(kafka, folder, "handover", { PAYMENTS_FILE });
  try {
    const owners = new Map<string, Awaited<ReturnType<typeof serve>>>();
    for (const service of ["orchestrator", "council", "executor", "verifier"])
      owners.set(service, await serve(service));
    await serve("worker,ledger");
    publishPolicy();
    load(1_000_000_000, 8, "remote");
    await sleep(10_000);
    for (const service of owners.keys()) {
      for (const signal of ["SIGTERM", "SIGKILL"] as const) {
        const pausesMs: number[] = [];
        for (let round = 0; round < ROUNDS; round++) {
          const standby = await serve(service);
          writeFileSync(PAYMENTS_FILE, "");
          await sleep(1_000);
          await Promise.all([
            stop((owners.get(service) ?? standby).child, signal),
            sleep(signal === "SIGTERM" ? 4_000 : 10_000),
          ]);
          owners.set(service, standby);
          const times = [...readFileSync(PAYMENTS_FILE, "utf8").trim().split("\n").map(Number), Date.now()];
          pausesMs.push(Math.max(...times.map((time, index) => time - (times[index - 1] ?? time))));
        }
        printFigures({ service, signal, pausesMs });
      }
    }
  } finally {
    await close();
  }
}

/** How long a copy with no cache takes to be ready, on an empty log and on a long one. */
async function newCopy(steps: number): Promise<void> {
  const { serve, load, close } = openDeployment(kafka, folder, "new-copy");
  async function medianReadyMs(service: string): Promise<number> {
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const { child, readyMs } = await serve(service);
      times.push(readyMs);
      await stop(child);
    }
    // The first start may leave a newer snapshot for the others, so it is shown by itself.
    printFigures({ service, readyMs: times });
    return quantile(times, 0.5);
  }
  try {
    const services = ["worker", "verifier", "executor", "orchestrator", "council"];
    const emptyMs = [];
    for (const service of services) emptyMs.push(await medianReadyMs(service));
    const begun = performance.now();
    await once(load(steps, 512, "here"), "exit");
    printFigures({ steps, stepsPerSecond: steps / ((performance.now() - begun) / 1_000) });
    for (const [index, service] of services.entries())
      printFigures({ service, timesEmpty: (await medianReadyMs(service)) / (emptyMs[index] ?? Number.NaN) });
  } finally {
    await close();
  }
}

/** The steps a second of copies that each host every service, once they are warm, and the CPU that a step takes them. */
async function scaling(partitions: number, copies: number): Promise<void> {
  const name = `scaling-${partitions}-${copies}`;
  const PAYMENTS_FILE = join(folder, `${name}.txt`);
  const variables = { PAYMENTS_FILE, PAWL_PARTITIONS: String(partitions) };
  const { serve, load, close } = openDeployment(kafka, folder, name, variables);
  try {
    const servers = await Promise.all(Array.from({ length: copies }, () => serve("all", "--concurrency", "256")));
    const cpuMs = () => servers.reduce((sum, { child }) => sum + cpuMsOf(child.pid), 0);
    load(1_000_000_000, 256, "remote");
    await sleep(WARM_UP_MS);
    writeFileSync(PAYMENTS_FILE, "");
    const before = cpuMs();
    await sleep(MEASURED_MS);
    const steps = readFileSync(PAYMENTS_FILE, "utf8").split("\n").length - 1;
    const stepsPerSecond = (1_000 * steps) / MEASURED_MS;
    printFigures({ partitions, copies, stepsPerSecond, cpuMsPerStep: (cpuMs() - before) / steps });
  } finally {
    await close();
  }
}

/** On Linux, where a tick is 10 ms. */
function cpuMsOf(pid: number | undefined): number {
  const [user = 0, system = 0] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15).map(Number);
  return 10 * (user + system);
}

try {
  if (runs("handover")) await handover();
  if (runs("new-copy")) await newCopy(command.opts().steps);
  for (const [partitions, copies] of runs("scaling") ? LAYOUTS : []) await scaling(partitions, copies);
} finally {
  await kafka.stop();
  rmSync(folder, { recursive: true, force: true });
}

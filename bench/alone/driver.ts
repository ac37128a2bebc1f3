// Measures one variant of Pawl on one workload, with a bank and the app each in a process of its own.
import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { TOPICS } from "../../schemas/topics.ts";
import { brokerFolder } from "../../scripts/kafka/brokers.ts";
import { claimPorts } from "../../scripts/kafka/servers.ts";
import { built } from "../build.ts";
import type { Context, Line, Product } from "../gated/contract.ts";
import { productModule } from "../peers.ts";
import type { Arrival } from "./bank.ts";
import { request } from "./work.ts";
import { now, WORKLOADS, type Workload } from "./workloads.ts";

const START_LIMIT_MS = 120_000;

async function until(check: () => unknown): Promise<void> {
  for (const deadline = now() + START_LIMIT_MS; !(await check()); await sleep(20)) {
    if (now() > deadline) throw new Error(`not ready after ${START_LIMIT_MS} ms`);
  }
}

/** Those of its warm-up too. */
const W1_STEPS = 4_000;

/** One copy of the log's topics, as the broker keeps them. */
function bytesOnBroker(dir: string): number {
  const data = join(brokerFolder(join(dir, "kafka"), 0), "data");
  const segments = readdirSync(data, { recursive: true, encoding: "utf8" }).filter(
    (name) => name.endsWith(".log") && TOPICS.some((topic) => name.startsWith(`pawl.${topic}-`)),
  );
  return segments.reduce((bytes, name) => bytes + statSync(join(data, name)).size, 0);
}

export async function measureAlone(peer: string, workload: Workload): Promise<Line> {
  // Beside the build, since a temporary folder may be in memory, where fsync costs nothing.
  const dir = mkdtempSync(join(dirname(built("product")), "run-"));
  const [app = 0, bank = 0] = await claimPorts([0, 0]);
  const bankUrl = `http://127.0.0.1:${bank}`;
  const children = new Map<ChildProcess, NodeJS.Signals>();
  const events = new EventEmitter().setMaxListeners(0);

  const start: Context["start"] = (program, args, { env, stopSignal = "SIGKILL" } = {}) => {
    const child = spawn(program, args, {
      env: { ...process.env, BANK_URL: bankUrl, ...env },
      stdio: ["ignore", 2, 2, "ipc"],
    });
    children.set(child, stopSignal);
    return child.on("exit", () => children.delete(child));
  };
  async function stop(child: ChildProcess | undefined): Promise<void> {
    if (child && children.has(child)) await Promise.all([once(child, "exit"), child.kill(children.get(child))]);
  }

  const settings = { dir, variant: peer.split("-")[1], ports: { app } };
  const context = { ...settings, start, until, appRestarted: () => once(events, "ready") };
  let running: ChildProcess | undefined;
  async function startApp(): Promise<void> {
    const child = start(process.execPath, [join(dir, "app.mjs")]);
    running = child;
    await new Promise((resolve, reject) =>
      child.on("message", resolve).on("exit", () => reject(new Error("the app ended"))),
    );
    events.emit("ready");
  }

  try {
    writeFileSync(join(dir, "pawl.mjs"), productModule(JSON.stringify(pathToFileURL(built("work")))));
    writeFileSync(
      join(dir, "app.mjs"),
      `import { app } from "./pawl.mjs";\nawait app(${JSON.stringify(settings)});\nprocess.send("ready");\n`,
    );
    const product: Product = await import(pathToFileURL(join(dir, "pawl.mjs")).href);
    const arrivals = () => request("GET", `${bankUrl}/arrivals`) as Promise<Arrival[]>;
    start(process.execPath, [built("bank"), String(bank), workload === "w4" ? "20" : "0"]);
    await until(() => arrivals().catch(() => false));
    const startedAt = now();
    await product.servers(context);
    await startApp();
    const forget = () => request("DELETE", `${bankUrl}/arrivals`);
    const control = { startApp, killApp: () => stop(running), appPid: () => running?.pid };
    const figures = await WORKLOADS[workload]({
      run: product.client(context),
      arrivals,
      forget,
      startedAt,
      ...control,
    });
    const stored = settings.variant && workload === "w1" && { bytesPerStep: bytesOnBroker(dir) / W1_STEPS };
    return { peer, workload, ...figures, ...stored, node: process.version, cores: availableParallelism() };
  } finally {
    for (const child of [...children.keys()].reverse()) await stop(child);
    rmSync(dir, { recursive: true, force: true });
  }
}

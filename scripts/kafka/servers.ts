// Java servers as processes. Each has a folder of its own, with its pid, its output and its data.
import { spawn, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Server } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const LOOPBACK = "127.0.0.1";
/** These favour a quick start and a small footprint over peak speed. */
export const JAVA_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.net.preferIPv4Stack=true"];
const START_LIMIT_MS = 120_000;
const STOP_LIMIT_MS = 20_000;

export interface JavaServer {
  folder: string;
  javaArguments: string[];
  /** What the server prints once it takes requests. */
  readyText: string;
  /** Whether it outlives this process and its terminal. */
  detached: boolean;
}

export async function startServer({ folder, javaArguments, readyText, detached }: JavaServer): Promise<void> {
  const outputFile = join(folder, "output.log");
  const output = openSync(outputFile, "w");
  const child = spawn("java", [...JAVA_FLAGS, markOf(folder), ...javaArguments], {
    cwd: folder,
    detached,
    stdio: ["ignore", output, output],
  });
  closeSync(output);
  await new Promise((resolve, reject) => child.once("spawn", resolve).once("error", reject));
  child.unref();
  writeFileSync(join(folder, "pid"), `${child.pid}\n`);

  const deadline = Date.now() + START_LIMIT_MS;
  for (;;) {
    const printed = readFileSync(outputFile, "utf8");
    if (printed.includes(readyText)) return;
    if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
      throw new Error(`The server in ${folder} did not start. The end of its output:\n${printed.slice(-3_000)}`);
    }
    await sleep(100);
  }
}

/** The recorded pid, if that process is still this folder's server. The system gives old pids to new processes. */
export function runningPid(folder: string): number | undefined {
  const pidFile = join(folder, "pid");
  if (!existsSync(pidFile)) return undefined;
  const pid = Number(readFileSync(pidFile, "utf8"));
  return Number.isInteger(pid) && commandLineOf(pid).includes(`${markOf(folder)} `) ? pid : undefined;
}

export async function stopServer(folder: string, signal: "SIGTERM" | "SIGKILL"): Promise<void> {
  const pid = runningPid(folder);
  if (pid !== undefined) {
    process.kill(pid, signal);
    const deadline = Date.now() + STOP_LIMIT_MS;
    while (runningPid(folder) === pid) {
      if (Date.now() > deadline) process.kill(pid, "SIGKILL");
      await sleep(50);
    }
  }
  rmSync(join(folder, "pid"), { force: true });
}

/** Checks that each port is free on loopback, and finds a free one for each 0. */
export async function claimPorts(wanted: number[]): Promise<number[]> {
  const listeners: Server[] = [];
  try {
    for (const port of wanted) listeners.push(await (port === 0 ? listenAnywhere() : listen(port)));
    return listeners.map((listener) => (listener.address() as AddressInfo).port);
  } finally {
    await Promise.all(listeners.map((listener) => new Promise((resolve) => listener.close(resolve))));
  }
}

function listen(port: number): Promise<Server> {
  const listener = createServer();
  return new Promise((resolve, reject) => {
    listener.once("error", (error) => reject(new Error(`Cannot use port ${port}: ${error.message}`)));
    listener.listen(port, LOOPBACK, () => resolve(listener));
  });
}

/** Below the range that the system hands out itself, where any new connection could take the port before Java does. */
function listenAnywhere(tries = 20): Promise<Server> {
  return listen(randomInt(10_000, 32_000)).catch((error) =>
    tries > 1 ? listenAnywhere(tries - 1) : Promise.reject(error),
  );
}

function markOf(folder: string): string {
  return `-Dpawl.server=${folder}`;
}

function commandLineOf(pid: number): string {
  if (process.platform !== "linux") {
    return spawnSync("ps", ["-ww", "-o", "command=", "-p", String(pid)], { encoding: "utf8" }).stdout ?? "";
  }
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
  } catch {
    return "";
  }
}

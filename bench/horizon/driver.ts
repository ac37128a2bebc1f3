// Runs the solver as a child process until its mission ends, and kills it on the way.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { keepReading, type Reading, readingsIn } from "./readings.ts";
import type { Settings } from "./settings.ts";

export interface Drive {
  data: string;
  settings: Settings;
  /** The steps after which the solver gets SIGKILL. */
  killAt: number[];
  onReading?(reading: Reading): void;
}

export async function drive({ data, settings, killAt, onReading }: Drive): Promise<void> {
  mkdirSync(data, { recursive: true });
  const solver = await compileSolver(data);
  for (;;) {
    const lastKill = readingsIn(data).findLast(({ type }) => type === "kill")?.step ?? -1;
    const nextKill = Math.min(...killAt.filter((step) => step > lastKill));
    const child = fork(solver, [data, JSON.stringify(settings)], { execArgv: [] });
    let reached = 0;
    child.on("message", (reading: Reading) => {
      keepReading(data, reading);
      onReading?.(reading);
      reached = reading.step;
      if (reached >= nextKill) child.kill("SIGKILL");
    });
    const [code, signal] = await once(child, "close");
    if (code === 0) return;
    if (!child.killed) throw new Error(`The solver ended with ${signal ?? `code ${code}`}.`);
    keepReading(data, { type: "kill", step: reached });
  }
}

/** Plain JavaScript on the built package, so that no TypeScript loader is in the measurements. */
async function compileSolver(folder: string): Promise<string> {
  const file = join(folder, "solver.mjs");
  const paths = { pawl: import.meta.resolve("pawl"), zod: import.meta.resolve("zod") };
  const input = fileURLToPath(new URL("solver.ts", import.meta.url));
  await build({ input, platform: "node", external: Object.keys(paths), output: { file, paths } });
  return file;
}

// Runs `pawl` on the demo's colony as a process of its own, as a user would.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { LogError } from "../../schemas/errors.ts";
import type { MissionResult } from "../../sdk/runtime/client/results.ts";
import { PACKAGE_FOLDER } from "../package.ts";

export const EXAMPLE = join(PACKAGE_FOLDER, "examples", "refunds");

export class DemoProcess {
  readonly #environment: NodeJS.ProcessEnv;
  #child: ChildProcess | undefined;

  constructor(data: string, paymentsUrl: string) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("PAWL_"));
    this.#environment = { ...Object.fromEntries(inherited), PAWL_DATA: data, PAYMENTS_URL: paymentsUrl };
    process.once("exit", () => this.#child?.kill("SIGKILL"));
  }

  /** One ticket at a time, so that the story is the same each time. */
  async run(): Promise<{ pid: number | undefined; killed: boolean; results: MissionResult[] }> {
    const { lines, ...ended } = await this.pawl("run", "colony.ts", "--input", "tickets.csv", "--concurrency", "1");
    return { ...ended, results: ended.killed ? [] : lines.map((line) => JSON.parse(line)) };
  }

  /** Resolves once the process is gone. */
  async kill(): Promise<void> {
    if (this.#child?.kill("SIGKILL")) await once(this.#child, "exit");
  }

  async pawl(...args: string[]) {
    const main = join(PACKAGE_FOLDER, "dist", "cli", "main.js");
    const child = spawn(process.execPath, [main, ...args, "--json"], { cwd: EXAMPLE, env: this.#environment });
    this.#child = child;
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    if (code !== 0 && !child.killed) throw new LogError(`The demo's pawl ${args[0]} failed:\n${stdout}${stderr}`);
    return { pid: child.pid, killed: child.killed, lines: stdout.split("\n").filter(Boolean) };
  }
}

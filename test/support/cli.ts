// Runs the built CLI as a user would. Folders and processes belong to the test that made them, and end with it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** For compiled colonies, which would otherwise pile up in the developer's home. */
const CACHE = fileURLToPath(new URL("../../node_modules/.cache", import.meta.url));

export interface SpawnOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  stdin?: string;
}

export interface Ended {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** Each line of stdout, parsed as JSON. */
  readonly lines: ReturnType<typeof JSON.parse>[];
}

/** A new folder with these files in it. */
export function tempFolder(files: Record<string, string | Buffer> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pawl-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Runs `pawl` to its end. */
export function pawl(args: string[], options: SpawnOptions = {}): Promise<Ended> {
  return startPawl(args, options).ended;
}

export function startPawl(args: string[], options: SpawnOptions = {}) {
  // A new log is made beside the colony's file, which must not happen among the fixtures that tests share.
  if (options.cwd && args.some((arg) => arg.startsWith(REPOSITORY))) {
    mkdirSync(join(options.cwd, ".pawl"), { recursive: true });
  }
  return startProgram(process.execPath, [CLI, ...args], { ...options, env: { XDG_CACHE_HOME: CACHE, ...options.env } });
}

/** The developer's own PAWL_* variables do not reach the program. */
export function startProgram(program: string, args: string[], { cwd, env, stdin }: SpawnOptions = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("PAWL_"));
  const child = spawn(program, args, { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
      child.emit("output");
    });
  }
  child.stdin.on("error", () => {}).end(stdin);
  const ended: Promise<Ended> = once(child, "close").then(([code, signal]) => ({
    code,
    signal,
    ...output,
    get lines() {
      return output.stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
    },
  }));

  /** Signals this one process, and waits for its end. */
  function kill(signal: NodeJS.Signals = "SIGKILL"): Promise<Ended> {
    child.kill(signal);
    return ended;
  }

  /** Resolves once stdout or stderr matches, and rejects if the program ends first. */
  function printed(pattern: RegExp): Promise<RegExpExecArray> {
    return new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(output.stdout) ?? pattern.exec(output.stderr);
        if (match) resolve(match);
      };
      child.on("output", look);
      look();
      ended.then(() => reject(new Error(`It ended without ${pattern}:\n${output.stdout}${output.stderr}`)), reject);
    });
  }

  onTestFinished(async () => void (await kill()));
  return { child, output, ended, kill, printed };
}

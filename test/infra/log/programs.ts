// Runs the small programs in ./programs as processes of their own, which a test can kill or starve.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { bundled } from "../../support/bundle.ts";

export interface Program {
  process: ChildProcess;
  /** What it has printed so far. */
  lines: string[];
  /** The exit code, or null after a signal. */
  exited: Promise<number | null>;
}

const folder = new URL("programs/", import.meta.url);
const bundles = {};
for (const file of readdirSync(folder)) bundles[basename(file, ".ts")] = await bundled(new URL(file, folder));

/** `limits` are arguments for the shell's `ulimit`. */
export function runProgram(name: string, parameters: string[], limits?: string): Program {
  const command = [process.execPath, bundles[name], ...parameters];
  const script = `${limits ? `ulimit ${limits} && ` : ""}exec "$@"`;
  const child = spawn("sh", ["-c", script, "sh", ...command], { stdio: ["ignore", "pipe", "inherit"] });
  const lines: string[] = [];
  createInterface({ input: child.stdout }).on("line", (line) => lines.push(line));
  onTestFinished(() => void child.kill("SIGKILL"));
  return { process: child, lines, exited: once(child, "close").then(([code]) => code) };
}

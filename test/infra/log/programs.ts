// Runs the small programs in ./programs as processes of their own, which a test can kill or starve.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export interface Program {
  process: ChildProcess;
  /** What it has printed so far. */
  lines: string[];
  /** The exit code, or null after a signal. */
  exited: Promise<number | null>;
}

/** `limits` are arguments for the shell's `ulimit`. */
export function runProgram(name: string, parameters: string[], limits?: string): Program {
  const path = fileURLToPath(new URL(`programs/${name}.ts`, import.meta.url));
  const command = [process.execPath, "--import", "jiti/register", path, ...parameters];
  const script = `${limits ? `ulimit ${limits} && ` : ""}exec "$@"`;
  const child = spawn("sh", ["-c", script, "sh", ...command], { stdio: ["ignore", "pipe", "inherit"] });
  const lines: string[] = [];
  createInterface({ input: child.stdout }).on("line", (line) => lines.push(line));
  onTestFinished(() => void child.kill("SIGKILL"));
  return { process: child, lines, exited: once(child, "close").then(([code]) => code) };
}

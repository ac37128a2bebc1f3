// What the driver measures. It is kept beside the log, so that a run that was stopped keeps its figures.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The steps since the solver's last reading, and its memory at the end of them. */
export interface Stretch {
  type: "stretch";
  step: number;
  steps: number;
  cpuMs: number;
  wallMs: number;
  rssBytes: number;
  heapBytes: number;
}

export type Reading =
  | Stretch
  /** A new process took `wallMs` to reach its first step. */
  | { type: "start"; step: number; wallMs: number }
  | { type: "kill"; step: number };

const fileIn = (data: string) => join(data, "readings.jsonl");

export function keepReading(data: string, reading: Reading): void {
  appendFileSync(fileIn(data), `${JSON.stringify(reading)}\n`);
}

export function readingsIn(data: string): Reading[] {
  const lines = existsSync(fileIn(data)) ? readFileSync(fileIn(data), "utf8").split("\n") : [];
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

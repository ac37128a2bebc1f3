// The figures of a run, as Markdown.
import { statSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { readingsIn, type Stretch } from "./readings.ts";
import { type Score, tenthOf } from "./score.ts";

export const whole = (value: number) => Math.round(value).toLocaleString("en-US");
export const ratio = (amount: number, steps: number) => (steps > 0 ? (amount / steps).toFixed(2) : "-");
const megabytes = (bytes: number) => whole(bytes / 1e6);

export function table(head: string[], rows: string[][]): string {
  const widths = head.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]) =>
    `| ${cells.map((cell, column) => cell.padStart(widths[column] ?? 0)).join(" | ")} |`;
  return [head, widths.map((width) => `${"-".repeat(width - 1)}:`), ...rows].map(line).join("\n");
}

export function report(data: string, score: Score): string {
  const readings = readingsIn(data);
  const stretches = readings.filter((reading) => reading.type === "stretch");
  const rows = score.tenths.map(({ steps, wrong, samples }, tenth) => {
    const within = stretches.filter(({ step }) => tenthOf(step - 1, score.steps) === tenth);
    return [String(tenth + 1), whole(steps), whole(wrong), ratio(samples, steps), ...usage(within)];
  });
  const head = ["Tenth", "Steps", "Wrong", "Samples a step", "CPU ms a step", "Wall ms a step", "RSS MB", "Heap MB"];
  const kills = readings.filter(({ type }) => type === "kill");
  const starts = readings.filter((reading) => reading.type === "start");
  const first = score.firstWrong === null ? "" : `, the first at step ${whole(score.firstWrong)}`;
  return [
    table(head, rows),
    "",
    `${whole(score.steps)} steps, ${whole(score.wrong)} wrong${first}. The puzzle is ${score.solved ? "" : "not "}solved.`,
    `${ratio(score.samples, score.steps)} samples a step. Killed ${kills.length} times.`,
    `From a new process to its first step: ${starts.map(({ step, wallMs }) => `${whole(wallMs)} ms at step ${whole(step)}`).join("; ")}.`,
    `The log takes ${megabytes(statSync(join(data, "log.db")).size)} MB.`,
    `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[2]?.toFixed(1)}.`,
  ].join("\n");
}

/** RSS is the highest reading. The heap is the lowest, which is the nearest to what survives a collection. */
function usage(stretches: Stretch[]): string[] {
  if (stretches.length === 0) return ["-", "-", "-", "-"];
  const sum = (what: "steps" | "cpuMs" | "wallMs") => stretches.reduce((total, stretch) => total + stretch[what], 0);
  return [
    ratio(sum("cpuMs"), sum("steps")),
    ratio(sum("wallMs"), sum("steps")),
    megabytes(Math.max(...stretches.map(({ rssBytes }) => rssBytes))),
    megabytes(Math.min(...stretches.map(({ heapBytes }) => heapBytes))),
  ];
}

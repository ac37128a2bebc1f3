// npm run bench:scale: what grows with the log, and what must not. See docs/explanation/performance.md.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { buildPrograms, built } from "../build.ts";
import { printFigures, quantile } from "../figures.ts";
import { bytesByEvent } from "./bytes.ts";

const { steps } = new Command("bench:scale")
  .option("--steps <n>", "the larger size; the smaller is a tenth", Number, 1_000_000)
  .parse()
  .opts();
const MOST_WAITING = 100_000;
const MOST_AUDITED = 100_000;
const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

function run(program: string, ...args: (string | number)[]): Record<string, number> {
  const { stdout } = spawnSync(process.execPath, [program, ...args.map(String)], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  return JSON.parse(stdout);
}

/** The medians of three restarts after SIGKILL. */
function restarts(data: string) {
  const each = [1, 2, 3].map(() => run(built("scale"), "restart", data));
  const median = (figure: string) =>
    quantile(
      each.map((restart) => restart[figure] ?? 0),
      0.5,
    );
  return { restartMs: median("restartMs"), restartRssMiB: median("rssMiB") };
}

await buildPrograms();
const folder = mkdtempSync(join(dirname(built("scale")), "scale-"));
const data = join(folder, "gated");
try {
  let written = 0;
  for (const size of [steps / 10, steps]) {
    const { seconds = 0, ...memory } = run(built("scale"), "write", data, written / 10, size / 10);
    const bytes = bytesByEvent(data);
    printFigures({
      steps: size,
      stepsPerSecond: (size - written) / seconds,
      ...memory,
      ...restarts(data),
      recordBytesPerStep: Object.values(bytes).reduce((sum, each) => sum + each) / size,
      fileBytesPerStep: statSync(join(data, "log.db")).size / size,
    });
    printFigures(Object.fromEntries(Object.entries(bytes).map(([type, total]) => [type, Math.round(total / size)])));
    if (size <= MOST_AUDITED) {
      const begun = performance.now();
      const { ok } = run(CLI, "audit", "--data", data, "--json");
      const auditSeconds = (performance.now() - begun) / 1_000;
      printFigures({
        audited: size,
        ok,
        stepsPerSecond: size / auditSeconds,
        timesFasterThanWritten: size / auditSeconds / ((size - written) / seconds),
      });
    }
    written = size;
  }
  for (const kind of ["approvals", "delegations"]) printFigures(run(built("long-task"), join(folder, kind), kind));
  for (const missions of [0, 10_000])
    printFigures(run(built("scale"), "wait", join(folder, `waiting-${missions}`), 0, missions));
  for (const proposals of [0, Math.min(steps, MOST_WAITING)]) {
    const asking = join(folder, `asking-${proposals}`);
    const { rssMiB } = run(built("scale"), "ask", asking, 0, proposals);
    printFigures({ waitingForPerson: proposals, rssMiB, ...restarts(asking) });
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}

// npm run bench: gated steps against a bank over HTTP, alone or beside the peers. See docs/explanation/performance.md.
import { Command } from "commander";
import { download, missingTool } from "../scripts/kafka/download.ts";
import { measureAlone } from "./alone/driver.ts";
import { WORKLOADS, type Workload } from "./alone/workloads.ts";
import { buildPrograms } from "./build.ts";
import { printFigures, quantile } from "./figures.ts";
import type { Line } from "./gated/contract.ts";
import { openPeers, PAWL_VARIANTS } from "./peers.ts";

const list = (text: string) => text.split(",");

const program: Command = new Command("bench")
  .argument("[folder]", "the peers' folder, once its setup.sh has run")
  .option("--peers <folder>", "the same")
  .option(
    "--only <names>",
    `of ${PAWL_VARIANTS.join(", ")} and the peers (default: pawl, pawl-kafka; with the peers, restate and floor too)`,
    list,
  )
  .option("--workloads <names>", "which to run", list, Object.keys(WORKLOADS))
  .option("--rounds <n>", "each figure is the median of this many", Number, 3)
  .option("--json", "print each result line, in place of the table");
const options = program
  .parse()
  .opts<{ peers?: string; only?: string[]; workloads: Workload[]; rounds: number; json?: true }>();

const folder = options.peers ?? program.args[0];
const noKafka = missingTool();
const names = options.only ?? ["pawl", ...(noKafka ? [] : ["pawl-kafka"]), ...(folder ? ["restate", "floor"] : [])];
if (noKafka) console.error(`Kafka is left out. ${noKafka}`);
const unknown = [
  ...options.workloads.filter((name) => !(name in WORKLOADS)),
  ...names.filter((name) => !folder && !PAWL_VARIANTS.includes(name)),
];
if (unknown.length > 0)
  program.error(`There is no workload or variant ${unknown.join(", ")}. A peer needs the peers' folder.`, {
    exitCode: 2,
  });

/** The floor recovers nothing, and a kill of the app would take a split deployment's services with it. */
const runs = (peer: string, workload: Workload) => workload !== "w4" || !/^floor|split$/.test(peer);

await buildPrograms();
if (names.some((name) => name.startsWith("pawl-"))) await download();
const peers = folder === undefined ? undefined : openPeers(folder);
const lines: Line[] = [];
try {
  // Products take turns within each round, so that a drift in the machine's speed falls on all alike.
  for (let round = 1; round <= options.rounds; round++) {
    for (const workload of options.workloads) {
      for (const peer of names.filter((name) => runs(name, workload))) {
        console.error(`round ${round}: ${peer} ${workload}`);
        const line = await (peers ? peers.measure(peer, workload, round) : measureAlone(peer, workload));
        lines.push(line);
        if (options.json) printFigures(line);
        if (line.error) process.exitCode = 1;
      }
    }
  }
} finally {
  peers?.close();
}

const COLUMNS = [
  "stepsPerSecond",
  "bytesPerStep",
  "p50Ms",
  "firstTenthMs",
  "lastTenthMs",
  "duplicates",
  "lost",
  "recoveryP50Ms",
  "coldStartMs",
  "idleRssMiB",
];

function mediansOf(peer: string): Record<string, number> {
  const valuesOf = (column: string) =>
    lines.flatMap((line) => (line.peer === peer && typeof line[column] === "number" ? [line[column]] : []));
  const measured = COLUMNS.filter((column) => valuesOf(column).length > 0);
  return Object.fromEntries(measured.map((column) => [column, Number(quantile(valuesOf(column), 0.5).toPrecision(3))]));
}

if (!options.json) console.table(Object.fromEntries(names.map((peer) => [peer, mediansOf(peer)])));

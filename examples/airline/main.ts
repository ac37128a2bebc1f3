// `npm run airline`. The figures go to stdout and everything else to stderr.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { readDataset, UsageError } from "./dataset.ts";
import { measure } from "./measure.ts";
import { table } from "./report.ts";

const USAGE = "Usage: npm run airline -- DIR [--json] [--keep DIR | --brokers HOST:PORT[,...] --registry URL]";
const FLAGS = {
  json: { type: "boolean" },
  keep: { type: "string" },
  brokers: { type: "string" },
  registry: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

function readArguments() {
  try {
    return parseArgs({ options: FLAGS, allowPositionals: true });
  } catch (thrown) {
    throw new UsageError(thrown instanceof Error ? thrown.message : String(thrown));
  }
}

function showProgress(policy: string, finished: number, total: number): void {
  if (finished % 100 === 0 || finished === total) console.error(`${policy}: ${finished} of ${total} missions`);
}

async function main(): Promise<void> {
  const { values, positionals } = readArguments();
  if (values.help) return console.log(USAGE);
  const { json, brokers, registry } = values;
  const [directory, ...extra] = positionals;
  if (directory === undefined || extra.length > 0) throw new UsageError("give one data folder");
  if (!brokers !== !registry) throw new UsageError("--brokers and --registry go together");

  // npm runs a script from the package's root, and leaves the caller's folder in INIT_CWD.
  const located = (path: string) => resolve(process.env.INIT_CWD ?? "", path);
  const keep = values.keep && located(values.keep);
  if (keep && (brokers || existsSync(keep))) throw new UsageError("--keep takes a new folder, for the embedded log");
  const dataset = readDataset(located(directory));
  const kafka = brokers && registry ? { brokers: brokers.split(","), registry } : undefined;
  const models = await measure(dataset, { kafka, keep, onProgress: showProgress });
  console.log(json ? models.map((model) => JSON.stringify(model)).join("\n") : table(models));
}

try {
  await main();
} catch (thrown) {
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  console.error(thrown instanceof UsageError ? `${message}\n${USAGE}` : message);
  process.exitCode = thrown instanceof UsageError ? 2 : 1;
}

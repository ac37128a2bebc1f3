// Starts one of Pawl's own programs on a worker thread.
import { Worker as Thread } from "node:worker_threads";

export type { Thread };

/** Twice the default, since these threads make many short-lived objects. */
const resourceLimits = { maxYoungGenerationSizeMb: 96 };

/**
 * `source` is the program's own file, and `bundle` is what the build makes of it. In the built package this code is in a
 * chunk, and the bundles are beside the chunks' folder.
 */
export function startThread(source: URL, bundle: string, workerData?: unknown): Thread {
  if (!import.meta.url.endsWith(".ts"))
    return new Thread(new URL(`../${bundle}`, import.meta.url), { workerData, resourceLimits });
  const href = JSON.stringify(source.href);
  return new Thread(`require("jiti").createJiti(${href}).import(${href})`, { workerData, eval: true });
}

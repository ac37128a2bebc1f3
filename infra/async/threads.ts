// Starts one of Pawl's own programs on a worker thread.
import { Worker as Thread } from "node:worker_threads";

export type { Thread };

export interface ThreadProgram {
  /** The URL of the module that starts it, and the name of its source file beside that. */
  beside: string;
  source: string;
  /** What the build makes of it. */
  bundle: string;
}

export function startThread({ beside, source, bundle }: ThreadProgram, workerData?: unknown): Thread {
  // In the built package that module is in a chunk, and the bundles are beside the chunks' folder.
  if (!beside.endsWith(".ts")) return new Thread(new URL(`../${bundle}`, beside), { workerData });
  const href = JSON.stringify(new URL(source, beside).href);
  return new Thread(`require("jiti").createJiti(${href}).import(${href})`, { workerData, eval: true });
}

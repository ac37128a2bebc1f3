// Makes the report in a process that also hosts services. A query can take seconds, and would hold them all up.

import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startThread, type Thread } from "../../infra/async/threads.ts";
import type { Host } from "../../infra/shell/host.ts";
import { fill } from "./read.ts";
import type { Report } from "./report.ts";
import { ScratchDatabase } from "./scratch.ts";

export async function reportInThread(host: Host): Promise<Report> {
  const folder = await mkdtemp(join(tmpdir(), "pawl-report-"));
  const path = join(folder, "report.db");
  const scratch = new ScratchDatabase(path);
  let thread: Thread | undefined;
  try {
    await host.hub.guard(
      fill(host, {}, scratch)
        .then(() => scratch.script("commit"))
        .finally(() => scratch.close()),
    );
    const workerData = {
      path,
      plans: [...scratch.plans].map(([hash, { graph }]) => [hash, graph]),
      rubrics: [...scratch.rubrics],
    };
    thread = startThread({ beside: import.meta.url, source: "thread.ts", bundle: "report-thread.js" }, workerData);
    const [made] = await host.hub.guard(once(thread, "message"));
    return made;
  } finally {
    await thread?.terminate();
    await rm(folder, { recursive: true, force: true });
  }
}

// `pawl run`: checks the policy, the file and its ids, and only then hosts the services and starts missions.

import { hasOwner } from "../../infra/log/embedded/owner.ts";
import { counted } from "../../reports/pages/figures.ts";
import { InputError, LogError } from "../../schemas/errors.ts";
import type { Colony } from "../../sdk/define/colony.ts";
import { policyDocuments } from "../../sdk/define/documents.ts";
import type { Client } from "../../sdk/runtime/client/client.ts";
import { warnOfNoPolicy } from "../../sdk/runtime/client/publishing.ts";
import { planNamed } from "../../sdk/runtime/client/starting.ts";
import { connect, dataFolderOf } from "../../sdk/runtime/connect.ts";
import { warnOfSharedModels } from "../../sdk/runtime/independence.ts";
import { Lifetime } from "../../sdk/runtime/lifetime.ts";
import { checkSameColony } from "../../sdk/runtime/same-colony.ts";
import { SERVICES } from "../../sdk/runtime/services.ts";
import { hostServices, openClientSession, type Session, warnOfIdleWorkers } from "../../sdk/runtime/session.ts";
import { loadColony } from "../colony-file.ts";
import { logOptions } from "../flags/common.ts";
import { type HostFlags, recordPolicy } from "../flags/hosting.ts";
import { remark } from "../output/terminal.ts";
import { exitCodeOf, onStopSignal } from "../process/signals.ts";
import { type BatchOptions, fileBatch, type RowBatch, readInput, unfinishedBatch } from "./batch.ts";
import { drive } from "./drive.ts";
import { growthOf, RunTotals } from "./tally.ts";

export interface RunFlags extends HostFlags, BatchOptions {
  input?: string;
  remote?: boolean;
}

/** Missions under way at once, unless --concurrency asks for more: enough to fill the log's batches. */
const WINDOW = 512;
const OWNER_CHECK_MS = 1_000;

export async function run(file: string, flags: RunFlags): Promise<void> {
  const options = logOptions(flags);
  if (flags.remote && !options.brokers) throw new InputError("--remote needs Kafka: give --brokers and --registry.");
  const colony = await loadColony(file);
  const policy = policyDocuments(colony);
  const plan = planNamed(colony, flags.plan);
  const input = flags.input === undefined ? undefined : await readInput(flags.input, plan.input, flags);
  try {
    // With nothing to start, a missing log is a mistake, and is not created.
    if (!input) await new Lifetime(await connect(options, "guest")).close();
    const folder = dataFolderOf(options);
    const handsOver = !options.brokers && hasOwner(folder);
    const session = await openClientSession(await connect(options, handsOver ? "guest" : "owner"));
    if (handsOver) handOver(session, folder);
    const remote = handsOver || flags.remote === true;
    try {
      checkSameColony(session.client, policy.catalog);
      const batch = input ? await fileBatch(session, colony, input, flags) : unfinishedBatch(session.client);
      const reportRefusals = watchQueuedCommands(session.client);
      warnOfSharedModels(session.host, colony, policy);
      if (remote) warnOfNoPolicy(session.client);
      else await recordPolicy(session.client, policy);
      await runBatch(session, colony, batch, { ...flags, remote });
      reportRefusals();
    } finally {
      await session.lifetime.close();
    }
  } finally {
    input?.close();
  }
}

async function runBatch({ host, client, lifetime }: Session, colony: Colony, batch: RowBatch, flags: RunFlags) {
  warnOfIdleWorkers(host, colony);
  await hostServices(host, lifetime, colony, flags.remote ? [] : SERVICES, flags);
  let stoppedWith: number | undefined;
  const stopping = new AbortController();
  const tally = new RunTotals(batch.count, flags.json === true, client);
  onStopSignal((signal) => {
    stoppedWith = exitCodeOf(signal);
    stopping.abort();
    void lifetime.close();
  });
  try {
    const window = Math.max(WINDOW, 2 * (flags.concurrency ?? 0) * host.hub.partitions);
    await drive(client, batch, tally, { window, signal: stopping.signal });
  } catch (error) {
    if (stoppedWith === undefined || host.hub.failure) throw error;
  } finally {
    tally.progress.stop();
  }
  remark(stoppedWith === undefined ? tally.summary() : "Stopped. The same command goes on from here.");
  process.exitCode = stoppedWith ?? (tally.failed ? 1 : 0);
}

/** Only one process runs on an embedded log. It is given the rows, and if it stops, so does this one. */
function handOver({ host: { hub } }: Session, folder: string): void {
  remark(`Another process runs on ${folder}, so it does the work, with the code and the policy that it has loaded.`);
  const watch = setInterval(() => {
    if (!hasOwner(folder))
      hub.fail(new LogError(`The process on ${folder} has stopped. The same command goes on from here.`));
  }, OWNER_CHECK_MS);
  watch.unref();
  hub.signal.addEventListener("abort", () => clearInterval(watch));
}

/** Whoever left a command for this run has not been told whether it was honoured. */
function watchQueuedCommands(client: Client): () => void {
  const queued = client.views.some((view) => view.unread.count() > 0);
  const turnedAway = growthOf(client, "turnedAway");
  return () => {
    if (queued && turnedAway() > 0) {
      remark(`Turned away: ${counted(turnedAway(), "input")}. pawl explain MISSION says why.`);
    }
  };
}

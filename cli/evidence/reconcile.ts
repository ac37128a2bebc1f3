import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasOwner } from "../../infra/log/embedded/owner.ts";
import { counted, figure } from "../../reports/pages/figures.ts";
import type { ReconcileResult } from "../../reports/reconcile/findings.ts";
import { InputError, LogError } from "../../schemas/errors.ts";
import type { Finding } from "../../schemas/events/findings.ts";
import { DAY_MS, parseDuration } from "../../schemas/values/duration.ts";
import type { Colony } from "../../sdk/define/colony.ts";
import { connect } from "../../sdk/runtime/connect.ts";
import { Lifetime } from "../../sdk/runtime/lifetime.ts";
import { Reconciler } from "../../sdk/runtime/reports/reconcile.ts";
import { hostServices } from "../../sdk/runtime/session.ts";
import { loadColony } from "../colony-file.ts";
import { type CommonFlags, logOptions } from "../flags/common.ts";
import { drained, print, printJson, remark } from "../output/terminal.ts";
import { onStopSignal } from "../process/signals.ts";
import { visiting } from "../process/with-log.ts";
import { timeOf } from "./reading.ts";

const SHORTEST_PERIOD_MS = 1_000;
const LONGEST_PERIOD_MS = 7 * DAY_MS;
const NOTHING_COMPARED =
  "Nothing was compared: no action with a list or a lookup has a finished effect or a record in that time. " +
  "Check the colony, --data and --since.";

export async function reconcile(file: string, flags: CommonFlags & { since?: string; every?: string }): Promise<void> {
  const periodMs = periodOf(flags.every);
  // Parse the flag once now, so that a bad value is refused before anything is opened.
  timeOf("--since", flags.since);
  const colony = await loadColony(file);
  const stopping = new AbortController();
  if (periodMs !== undefined) onStopSignal(() => stopping.abort());

  await visiting(flags, async (session) => {
    const reconciler = new Reconciler(session, colony);
    const { hub } = session.host;
    const unattended = () => !flags.brokers && !hasOwner(dirname(hub.log.location));
    const onFinding = (finding: Finding) => printFinding(finding, flags);
    let comparedAny = false;
    while (!stopping.signal.aborted) {
      if (unattended()) session.client.replyTimeoutMs = 0;
      // The flag is parsed again in each round, so that `--since 1d` is a sliding window.
      const results = await reconciler.run({ since: timeOf("--since", flags.since), onFinding });
      if (results.some(({ raised, cleared }) => raised + cleared > 0) && unattended()) await runLedger(colony, flags);
      for (const result of results) (flags.json ? remark : print)(summaryOf(result));
      const failed = results.some(({ findings, error }) => findings > 0 || error !== null);
      comparedAny ||= results.some(({ agreed, findings, cleared }) => agreed + findings + cleared > 0);
      if (!comparedAny && !failed) remark(NOTHING_COMPARED);
      process.exitCode = comparedAny && !failed ? 0 : 1;
      if (periodMs === undefined) return;
      await hub.guard(sleep(periodMs, undefined, { signal: stopping.signal }).catch(() => {}));
    }
  });
}

function periodOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const periodMs = parseDuration(text) ?? 0;
  if (periodMs >= SHORTEST_PERIOD_MS && periodMs <= LONGEST_PERIOD_MS) return periodMs;
  throw new InputError(`--every ${text}: give a duration from 1s to 7d, such as 15m.`);
}

/** When no process runs on an embedded log, this command hosts the ledger briefly, so that findings show at once. */
async function runLedger(colony: Colony, flags: CommonFlags): Promise<void> {
  const host = await connect(logOptions(flags), "owner").catch((error) => {
    // Another process has just taken the log, and its ledger will record the findings.
    if (!(error instanceof LogError)) throw error;
  });
  if (!host) return;
  const lifetime = new Lifetime(host);
  await hostServices(host, lifetime, colony, ["ledger"], {});
  await lifetime.close();
}

async function printFinding(finding: Finding, { json }: CommonFlags): Promise<void> {
  const { kind, action, key, mission, detail } = finding;
  if (json) printJson(finding);
  else print(`${kind.padEnd(10)}  ${action} ${key}${mission === null ? "" : ` of mission ${mission}`}: ${detail}`);
  await drained();
}

function summaryOf({ action, by, agreed, inFlight, findings, raised, cleared, error }: ReconcileResult): string {
  if (by === null) return `${action}: not compared, since it has neither list nor lookup.`;
  if (error !== null) return `${action}: the target could not be asked: ${error}`;
  const counts = `${figure(agreed)} agree, ${counted(findings, "finding")} (${raised} new), ${cleared} cleared`;
  if (by === "list") return `${action}: ${counts}, ${inFlight} in flight.`;
  return `${action}: ${counts}. It has no list, so a record that the log lacks cannot be seen.`;
}

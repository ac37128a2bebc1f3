// Takes a log out as a bundle, and puts a bundle or a folder's log into an empty one.
import { rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fingerprintOf, signerOf } from "../../../infra/keys/signer.ts";
import { folderVault, type Vault } from "../../../infra/keys/vault.ts";
import { openEmbeddedLog } from "../../../infra/log/embedded/log.ts";
import type { Host } from "../../../infra/shell/host.ts";
import { temporaryStore } from "../../../infra/shell/store.ts";
import { copyLog } from "../../../reports/bundle/copy.ts";
import { openBundle } from "../../../reports/bundle/read.ts";
import { headOfBundleAt, writeBundle } from "../../../reports/bundle/write.ts";
import { InputError, LogError } from "../../../schemas/errors.ts";
import { attach, dataFolderOf, type LogOptions, type Machine, openMachine } from "../connect.ts";
import { type Audit, type AuditOptions, auditEvidence, cutOf, type Evidence } from "../reports/audit.ts";
import { beginRestore, pauseColony } from "./restore.ts";

export type OnStage = (stage: "Checking" | "Copying", records: number, total: number) => void;

function counting(total: number, onStage: OnStage | undefined): (records: number) => void {
  let copied = 0;
  return (records) => {
    copied += records;
    onStage?.("Copying", copied, total);
  };
}

/**
 * A bundle at `path` is replaced only if the new one holds all that it holds.
 * A damaged log is exported too, as far as it can be read. The report then lists what is wrong with it.
 */
export async function exportLog(
  evidence: Evidence,
  path: string,
  { until, onStage }: { until?: number | undefined; onStage?: OnStage } = {},
): Promise<Audit> {
  const replaces = await headOfBundleAt(path);
  const { report, cut, continuesEarlier } = await cutOf(evidence, until, {
    earlier: replaces,
    onProgress: (...done) => onStage?.("Checking", ...done),
  });
  if (replaces && !report.ok)
    throw new LogError(`${path} is left as it was, since the log is damaged. ${report.problems[0]}`, {
      code: "log_damaged",
    });
  if (!continuesEarlier) {
    throw new InputError(
      `${path} is left as it was, since it holds records that this export lacks: ` +
        "it is a bundle of another log, or of a later state of this one. Give another name.",
      { code: "file_exists" },
    );
  }
  await writeBundle(evidence.log, path, {
    head: report.head,
    cut,
    replaces,
    onRecords: counting(report.records, onStage),
  });
  return report;
}

export interface ImportOptions extends Pick<AuditOptions, "root" | "head"> {
  /** The source is the log's last state: nothing has run on it since, and nothing will. */
  move?: boolean | undefined;
  onStage?: OnStage;
}

/** `source` is a bundle, or the folder of an embedded log. It must pass an audit, and the root key must be at hand. */
export async function importLog(
  source: string,
  destination: LogOptions,
  { move = false, onStage, ...pins }: ImportOptions = {},
): Promise<{ report: Audit; location: string; resumed: number }> {
  const isFolder = statSync(source, { throwIfNoEntry: false })?.isDirectory() === true;
  const data = dataFolderOf(destination);
  if (isFolder && !destination.brokers && resolve(source) === data)
    throw new InputError(`${source} is both the source and the destination. Give another --data, or --brokers.`);
  const evidence = isFolder ? await openFolder(source, move) : await openBundle(source);
  try {
    const { report, cut } = await auditEvidence(evidence, {
      ...pins,
      onProgress: (...done) => onStage?.("Checking", ...done),
    });
    if (!report.ok)
      throw new LogError([`Nothing was imported, since ${source} fails its audit.`, ...report.problems].join("\n"), {
        code: "log_damaged",
      });
    requireRoot(folderVault(resolve(destination.keys ?? join(data, "keys"))), report);

    const machine = await openMachine(destination, "owner");
    try {
      const resumed = await copyLog(evidence.log, machine.log, cut, counting(report.records, onStage));
      if (!move) await signing(machine, beginRestore);
      if (move && isFolder) {
        const reason = `the log was moved to ${machine.log.location}, and must not run here again`;
        await signing({ ...machine, log: evidence.log }, (host) => pauseColony(host, reason));
      }
      // The caches of the log's earlier life may be ahead of it.
      rmSync(join(data, "cache", report.logId), { recursive: true, force: true });
      return { report, location: machine.log.location, resumed };
    } finally {
      await machine.log.close();
    }
  } finally {
    await evidence.log.close();
  }
}

/** A log that moves is locked, so that it gains nothing while it is copied. */
async function openFolder(folder: string, move: boolean): Promise<Evidence> {
  const log = await openEmbeddedLog(folder, "guest");
  if (!move) return { log };
  await log.close();
  return { log: await openEmbeddedLog(folder, "owner") };
}

function requireRoot(vault: Vault, { rootFingerprint }: Audit): void {
  const key = vault.get("root");
  if (key && fingerprintOf(signerOf(key).publicKey) === rootFingerprint) return;
  throw new InputError(
    `Nothing was imported: the log's root key is not in ${vault.location}, and a log cannot go on without its keys. ` +
      "Copy its keys folder there, or point --keys at it.",
  );
}

async function signing(machine: Machine, write: (host: Host) => Promise<void>): Promise<void> {
  const host = await attach({ ...machine, stores: () => temporaryStore });
  try {
    await write(host);
  } finally {
    host.hub.stop();
  }
}

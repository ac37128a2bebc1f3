// Audits a whole log: every signature, every chain, each journal's references to the others, and every decision.

import type { Thread } from "../../infra/async/threads.ts";
import { Keyring } from "../../infra/keys/keyring.ts";
import { fingerprintOf } from "../../infra/keys/signer.ts";
import type { Log } from "../../infra/log/port.ts";
import { recordName } from "../../infra/stream/record-checker.ts";
import { InputError, LogError, messageOf } from "../../schemas/errors.ts";
import { MAX_PARTITIONS } from "../../schemas/topics.ts";
import { departures, formatHead, isBefore, type LogHead, parseHead } from "./head.ts";
import { largeValuesOf } from "./large-values.ts";
import { AuditMemory } from "./memory.ts";
import type { SignedLog } from "./pages.ts";
import { type Notes, PartitionAudit, type SavedReading } from "./partition-audit.ts";
import { type Extent, placesOf, recordsIn } from "./partitions.ts";
import { type AnyCore, JournalReplay, type PartitionReplay } from "./replay.ts";
import { SnapshotCheck, type StateFold, snapshotsOf } from "./snapshots.ts";
import { ReplayThread, ThreadFailure } from "./threads/replay-thread.ts";
import { Walk } from "./walk.ts";

export interface Audit {
  ok: boolean;
  logId: string;
  /** Compare this with the fingerprint from when the log was created. Whoever holds the root key can sign anything. */
  rootFingerprint: string;
  /** Identifies every record that was checked. A later audit pinned to this head fails if any is changed or gone. */
  head: string;
  pinned: { root: boolean; head: boolean };
  /** The head of the checkpoint that it went on from, if any. Records before that were not read again, and are not counted. */
  after: string | null;
  records: number;
  /** How many snapshots were compared with a fold of the log. */
  snapshots: number;
  decisions: number;
  /** Those of the decisions that an earlier release made. They were checked against the guarantees, and not made again. */
  notRecomputed: number;
  /** Each problem names a topic and an offset. */
  problems: string[];
  /** The records that no service acts on, because they are unreadable or not authorised. */
  setAside: string[];
}

export interface AuditOptions {
  /** The fingerprint that the root key must have. */
  root?: string | undefined;
  /** An earlier head, which the log must still begin with. */
  head?: string | undefined;
  /** A file that holds what an earlier audit knew at its end. This one goes on from there, and updates it if it is clean. */
  checkpoint?: string | undefined;
  onProgress?: ((records: number, total: number) => void) | undefined;
  signal?: AbortSignal | undefined;
}

/** A log or a bundle that was opened only for reading, with no cache and no service. */
export interface AuditSource {
  log: Log;
  /** The head that a bundle states in its header. */
  head?: string | undefined;
  /** Set where it holds only what came after this head. */
  after?: string | undefined;
}

interface Survey extends AuditOptions {
  /** The cores whose decisions are recomputed. Everything else is checked even if this is empty. */
  cores: AnyCore[];
  /** By a snapshot's name. Without it, no snapshot is checked. */
  foldOf?: (name: string) => StateFold | undefined;
  threads: boolean;
  /** The cores that each get a thread, in a log of at least `fromRecords`. A shorter one is done before they have started. */
  apart?: { cores: AnyCore[]; start(): Thread; fromRecords: number };
  /** Leaves out what was written after this time. */
  until?: number | undefined;
  /** A head to compare the cut with. Unlike a pinned head, a mismatch does not fail the audit. */
  earlier?: string | undefined;
}

export interface AuditedCut {
  report: Audit;
  /** How far each partition was checked. On a log that is being written, the cut includes every cause of its events. */
  cut: Extent[];
  /** Whether the cut begins with all the records that `earlier` names. */
  continuesEarlier: boolean;
}

const MAX_LISTED = 100;

/** Finds a consistent cut of the log as of `until`, or now. It checks signatures and chains, but not decisions. */
export function cutOf(evidence: AuditSource, options: Omit<Survey, "cores" | "threads"> = {}): Promise<AuditedCut> {
  // A bundle's head covers the whole bundle, so an earlier cut cannot match it.
  const head = options.until === undefined ? evidence.head : undefined;
  return audit({ ...evidence, head }, { ...options, cores: [], threads: true });
}

/** Reads no cache, and leaves nothing behind but the checkpoint that it is given. */
export async function audit(evidence: AuditSource, survey: Survey): Promise<AuditedCut> {
  const source = await sourceOf(evidence.log, survey.threads);
  const cores = survey.cores.map(({ journal, version, layout }) => `${journal} ${version} ${layout}`).join();
  const memory = new AuditMemory(survey.checkpoint, source.logId, cores);
  try {
    checkStart(memory.head, evidence, survey);
    const audited = await auditFrom(memory, source, evidence.head, survey);
    if (audited.report.ok && survey.checkpoint !== undefined) memory.keep(source.logId, audited.report.head);
    return audited;
  } finally {
    memory.close();
  }
}

/** Throws unless the records at hand, and each head to be checked, begin no later and end no sooner than the checkpoint. */
function checkStart(from: string | undefined, { log, head, after }: AuditSource, survey: Survey): void {
  if (after !== undefined && (from === undefined || isBefore(from, after))) {
    throw new InputError(
      `${log.location} holds only what came after the head ${after}. Give the earlier bundles too, or the --checkpoint of their audit.`,
    );
  }
  if (from !== undefined && [head, survey.head].some((each) => each !== undefined && isBefore(each, from)))
    throw new InputError(
      `${survey.checkpoint} has already gone past that head, to ${from}. To check older records, leave it out.`,
    );
}

async function auditFrom(
  memory: AuditMemory,
  source: SignedLog,
  stated: string | undefined,
  survey: Survey,
): Promise<AuditedCut> {
  const { log } = source;
  const readings = memory.part("readings").paged<SavedReading>("");
  const root = survey.root === undefined ? undefined : parseFingerprint(survey.root);
  const heads = new Map<string, LogHead>();
  if (survey.head !== undefined) heads.set("the pinned head", parseHead(survey.head));
  if (stated !== undefined) heads.set("the bundle's own head", parseHead(stated));
  const earlier = survey.earlier === undefined ? undefined : parseHead(survey.earlier);
  const [problems, setAside] = [new Set<string>(), new Set<string>()];
  let [records, total] = [0, 0];
  const notes: Notes = {
    problem: (text) => void (problems.size < MAX_LISTED && problems.add(text)),
    setAside: (text) => void (setAside.size < MAX_LISTED && setAside.add(text)),
    progress() {
      survey.signal?.throwIfAborted();
      survey.onProgress?.(++records, Math.max(records, total));
    },
  };
  const rootFingerprint = fingerprintOf(source.keyring.genesis?.rootKey ?? "");
  if (root !== undefined && root !== rootFingerprint)
    notes.problem(`keys[0] offset 0: the root key is ${rootFingerprint}, and not the pinned ${root}.`);

  const audits = placesOf(source.partitions).map((address, index) => {
    const pinned = [...heads.values(), earlier].map((head) => head?.marks[index]?.end ?? 0);
    return new PartitionAudit(source, address, pinned, notes, readings.get(String(index)));
  });
  const readBefore = audits.reduce((sum, { hash }) => sum + hash.length, 0);
  for (const checker of audits) {
    checker.goal = await endOf(log, checker);
    if (checker.goal < checker.hash.length)
      notes.problem(
        `${recordName(checker.address, checker.goal)}: the record is missing, and an earlier audit read it.`,
      );
  }
  total = audits.reduce((sum, { goal }) => sum + goal, 0) - readBefore;
  const threads = replayThreads(survey, total, notes);
  const counts = await walkAll(source, memory, audits, survey, notes, threads).finally(() =>
    Promise.all(threads.map((thread) => thread.close())),
  );
  for (const [index, checker] of audits.entries()) readings.set(String(index), checker.save());
  for (const offset of source.keyring.setAside) notes.setAside(`keys[0] offset ${offset}: the root did not sign it.`);

  const hashedUpTo = ({ marks }: LogHead) =>
    audits.map(({ address, hash }, index) => ({ ...address, ...hash.at(marks[index]?.end) }));
  for (const [name, head] of heads) {
    for (const problem of departures(head, hashedUpTo(head), name)) notes.problem(problem);
  }
  const continuesEarlier = !earlier || departures(earlier, hashedUpTo(earlier), "the earlier head").length === 0;
  const cut = audits.map(({ address: { topic, partition }, hash }) => ({ topic, partition, ...hash.at() }));
  const report = {
    ok: problems.size === 0,
    logId: source.logId,
    rootFingerprint,
    head: formatHead(cut),
    pinned: { root: root !== undefined, head: survey.head !== undefined },
    after: memory.head ?? null,
    records: recordsIn(cut) - readBefore,
    ...counts,
    problems: [...problems],
    setAside: [...setAside],
  };
  return { report, cut, continuesEarlier };
}

export async function sourceOf(log: Log, threads: boolean): Promise<SignedLog> {
  const keyring = new Keyring(log);
  await keyring.refresh();
  if (!keyring.genesis) throw new LogError(`${log.location} has no valid genesis record at keys[0] offset 0.`);
  const { logId, partitions } = keyring.genesis;
  if (partitions < 1 || partitions > MAX_PARTITIONS)
    throw new LogError(
      `keys[0] offset 0: no log has ${partitions} partitions, as the genesis of ${log.location} says.`,
    );
  return { log, keyring, logId, partitions, threads };
}

/** A checkpoint holds every core's state in one file, which one thread writes. */
function replayThreads({ threads, apart, checkpoint }: Survey, records: number, notes: Notes): ReplayThread[] {
  if (!threads || !apart || checkpoint !== undefined || records < apart.fromRecords) return [];
  return apart.cores.map((core) => new ReplayThread(core, apart.start(), notes));
}

/** Checks each partition number in turn, and resolves with how much was checked. */
async function walkAll(
  source: SignedLog,
  memory: AuditMemory,
  audits: PartitionAudit[],
  survey: Survey,
  notes: Notes,
  threads: ReplayThread[],
) {
  const { log, logId, partitions, keyring } = source;
  const isShared = ({ address }: PartitionAudit) => address.topic === "keys" || address.topic === "artifacts";
  const counts = { snapshots: 0, decisions: 0, notRecomputed: 0 };
  /** Why the large values, without which no decision can be recomputed, could not be read. */
  let unreadable: string | undefined;
  const readValues = async () =>
    survey.cores.length > 0 &&
    largeValuesOf(source, memory.part("artifacts"), (events) =>
      Promise.all(threads.map((thread) => thread.addArtifacts(events))),
    ).catch((error) => {
      if (error instanceof ThreadFailure) throw error;
      unreadable = messageOf(error);
    });
  // A snapshot is compared with a fold from the log's start, which an audit from a checkpoint does not read.
  const foldOf = memory.head === undefined ? survey.foldOf : undefined;

  for (let partition = 0; partition < partitions; partition++) {
    const found = foldOf ? await snapshotsOf(source, partition, foldOf) : [];
    const own = audits.filter((checker) => !isShared(checker) && checker.address.partition === partition);
    if (found.length > 0) for (const checker of own) checker.goal = await endOf(log, checker);
    const limited = await Promise.all(own.map(async (checker) => ({ checker, limit: await endOf(log, checker) })));
    const values = await readValues();
    const place = values && { logId, partition, partitions, values };
    const tablesOf = (name: string) => memory.part(`${name}-${partition}`);
    const replays = place
      ? survey.cores.map(
          (core): PartitionReplay =>
            threads.find(({ journal }) => journal === core.journal)?.begin(place, keyring) ??
            new JournalReplay(core, place, notes, keyring, tablesOf(core.journal)),
        )
      : [];
    const snapshots = place ? found.map((snapshot) => new SnapshotCheck(snapshot, place)) : [];
    try {
      await new Walk(limited, tablesOf("walk"), notes, { replays, snapshots, until: survey.until }).run();
      for (const replay of replays) {
        const { decisions, notRecomputed } = await replay.finish();
        counts.decisions += decisions;
        counts.notRecomputed += notRecomputed;
      }
      for (const problem of snapshots.map((snapshot) => snapshot.problem())) if (problem) notes.problem(problem);
    } finally {
      for (const snapshot of snapshots) snapshot.close();
    }
    counts.snapshots += snapshots.length;
    for (const checker of own) await checker.close();
  }
  // A key or an artifact is stored before any record that needs it, so the ends of these topics are read last.
  for (const checker of audits.filter(isShared).reverse()) {
    checker.goal = await endOf(log, checker);
    if (checker.address.topic === "keys") await checker.skim();
    else await new Walk([{ checker, limit: 0 }], memory.part("shared"), notes).run();
    await checker.close();
  }
  // The next audit may have no record from before this one's head.
  if (survey.checkpoint !== undefined) await readValues();
  if (unreadable && !audits.some((checker) => isShared(checker) && checker.damaged)) notes.problem(unreadable);
  return counts;
}

const endOf = (log: Log, { address }: PartitionAudit) => log.end(address.topic, address.partition);

function parseFingerprint(text: string): string {
  const fingerprint = text.trim().toLowerCase();
  if (/^[0-9a-f]{64}$/.test(fingerprint)) return fingerprint;
  throw new InputError("That is not a root fingerprint, which is 64 hexadecimal digits.");
}

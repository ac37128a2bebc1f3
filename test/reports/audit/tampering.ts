// What someone with the file, and perhaps with a service's key, could do to a log.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bufferOf, type Database, openDatabase } from "../../../infra/files/sqlite.ts";
import { signerOf } from "../../../infra/keys/signer.ts";
import { folderVault } from "../../../infra/keys/vault.ts";
import { fromStored } from "../../../infra/log/embedded/deflation.ts";
import { openEmbeddedLog } from "../../../infra/log/embedded/log.ts";
import type { LogRecord } from "../../../infra/log/port.ts";
import { link, START } from "../../../infra/stream/chain.ts";
import { decode, encode } from "../../../infra/stream/codec.ts";
import { type OpenedSeal, openSeal, seal } from "../../../infra/stream/seal.ts";
import type { AuditSource } from "../../../reports/audit/audit.ts";
import { openBundle } from "../../../reports/bundle/read.ts";
import { exportLog } from "../../../reports/bundle/write.ts";
import type { JournalEntry } from "../../../schemas/batches.ts";
import { FORMAT_VERSION } from "../../../schemas/batches.ts";
import { type Journal, type Topic, WRITERS } from "../../../schemas/topics.ts";
import { type AuditOptions, auditEvidence } from "../../../sdk/runtime/reports/audit.ts";
import { tempFolder } from "../../support/cli.ts";

async function closing<T>(evidence: AuditSource, work: (evidence: AuditSource) => Promise<T>) {
  return work(evidence).finally(() => evidence.log.close());
}

export const inFolder = async <T>(data: string, work: (evidence: AuditSource) => Promise<T>) =>
  closing({ log: await openEmbeddedLog(data, "guest") }, work);

export const auditFolder = async (data: string, pins?: AuditOptions) =>
  (await inFolder(data, (evidence) => auditEvidence(evidence, pins))).report;

export const auditBundle = async (file: string, pins?: AuditOptions) =>
  (await closing(await openBundle(file), (evidence) => auditEvidence(evidence, pins))).report;

export async function bundleOf(data: string, until?: number): Promise<string> {
  const file = join(tempFolder(), "log.pawl");
  await inFolder(data, (evidence) => exportLog(evidence, file, { until }));
  return file;
}

export const linesIn = (file: string) => readFileSync(file, "utf8").trimEnd().split("\n");

export function copyOf(data: string): string {
  const copy = tempFolder();
  cpSync(data, copy, { recursive: true, filter: (path) => !path.endsWith("cache") });
  return copy;
}

export function inDatabase<T>(data: string, work: (database: Database) => T): T {
  const database = openDatabase(join(data, "log.db"));
  try {
    return work(database);
  } finally {
    database.close();
  }
}

export const recordsOf = (data: string, topic: Topic) =>
  inDatabase(data, (database) =>
    database
      .prepare("select * from records where topic = ? order by offset")
      .all(topic)
      .map((row): LogRecord => ({ seal: bufferOf(row.seal), body: bufferOf(fromStored(row)) })),
  );

/** Edits a topic's records, and numbers them again so that no hole shows. */
export function rewrite(data: string, topic: Topic, edit: (records: LogRecord[]) => unknown): void {
  const records = recordsOf(data, topic);
  edit(records);
  inDatabase(data, (database) => {
    const insert = database.prepare("insert into records values (?, 0, ?, ?, ?, 0)");
    database.exec("begin");
    database.prepare("delete from records where topic = ?").run(topic);
    for (const [offset, record] of records.entries()) insert.run(topic, offset, record.seal, record.body);
    database.exec("commit");
  });
}

export function flip(bytes: Buffer | undefined, index: number): void {
  bytes?.writeUInt8(bytes.readUInt8(index) ^ 1, index);
}

/** Edits a journal's entries, by record, and signs the whole chain again with its service's real key. */
export function forge(
  data: string,
  logId: string,
  topic: Journal,
  edit: (batches: JournalEntry[][]) => unknown,
  sealed = {},
): void {
  const address = { logId, topic, partition: 0 };
  const signer = signerOf(folderVault(join(data, "keys")).get(WRITERS[topic][0] ?? "") ?? expect.unreachable());
  rewrite(data, topic, (records) => {
    const batches = records.map(({ body }) => decode(topic, FORMAT_VERSION, body));
    const entries = batches.map((batch) => batch.entries as JournalEntry[]);
    edit(entries);
    let cursor = START;
    for (const [offset, batch] of entries.entries()) {
      const old = openSeal(address, records[offset] ?? (records[offset - 1] as LogRecord)) as OpenedSeal;
      const count = batch.reduce((sum, { events }) => sum + events.length, 0);
      const fields = count === 0 ? old : { ...old, first: cursor.count + 1, count, parent: cursor.head };
      records[offset] = seal(
        address,
        { ...fields, ...sealed },
        encode(topic, { entries: batch, heads: batches[offset]?.heads ?? [] }),
        signer,
      );
      const linked = link(cursor, openSeal(address, records[offset]) as OpenedSeal);
      if ("cursor" in linked) cursor = linked.cursor;
    }
  });
}

/** The first entry with an event of that type, and the offset of its record. */
export function entryWith(batches: JournalEntry[][], type: string) {
  const holds = ({ events }: JournalEntry) => events.some((event) => event.type === type);
  const offset = batches.findIndex((batch) => batch.some(holds));
  return { offset, entry: batches[offset]?.find(holds) ?? expect.unreachable(`no ${type}`) };
}

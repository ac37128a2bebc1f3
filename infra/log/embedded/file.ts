// The embedded log's SQLite file: its format, and every statement that runs on it.
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { LogError } from "../../../schemas/errors.ts";
import type { Topic } from "../../../schemas/topics.ts";
import { privateDatabaseFile } from "../../files/private-files.ts";
import { bufferOf, closeDatabase, type Database, firstValue, isBusy, openDatabase } from "../../files/sqlite.ts";
import type { LogRecord, StoredRecord } from "../port.ts";
import { fromStored, toStored } from "./deflation.ts";

const FORMAT_VERSION = 1;
const PAGE_RECORDS = 1_000;
const PAGE_BYTES = 1_000_000;

// SQLite backs off to 100 ms between tries for the write lock, and would miss the short gaps that a busy owner leaves.
// Short waits, begun again and again, keep trying every few milliseconds.
const BUSY_WAIT_MS = 10;
const BUSY_LIMIT_MS = 30_000;

// A rowid table takes all the records of a commit on its last page. WITHOUT ROWID would spread them over a page for
// each topic, and split those pages far more often than the narrow index does.
const TABLES = `
  CREATE TABLE layout (partitions INTEGER NOT NULL) STRICT;
  CREATE TABLE records (
    topic TEXT NOT NULL,
    partition INTEGER NOT NULL,
    offset INTEGER NOT NULL,
    seal BLOB NOT NULL,
    body BLOB NOT NULL,
    deflated INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (topic, partition, offset)
  ) STRICT;
`;

export class LogFile {
  readonly #path: string;
  readonly #database: Database;
  #statements: ReturnType<typeof prepareStatements> | undefined;

  constructor(path: string, mode: "owner" | "guest") {
    if (mode === "owner") privateDatabaseFile(path);
    this.#path = path;
    this.#database =
      mode === "owner" || isWritable(path) ? openDatabase(path, { timeout: BUSY_WAIT_MS }) : openReadOnly(path);
    try {
      const version = this.#formatVersion();
      if (version > FORMAT_VERSION) {
        throw new LogError(
          `${path} is in format ${version}, and this Pawl reads up to ${FORMAT_VERSION}. Upgrade Pawl.`,
        );
      }
      if (mode === "owner") whenFree(() => this.#database.exec("PRAGMA journal_mode = WAL"));
      whenFree(() => this.#database.exec("PRAGMA synchronous = FULL"));
      // On macOS a plain fsync stops at the drive's cache.
      this.#database.exec("PRAGMA fullfsync = ON");
    } catch (error) {
      this.#database.close();
      throw error;
    }
  }

  /** Undefined until `create` has run. */
  partitions(): number | undefined {
    if (this.#formatVersion() === 0) return undefined;
    return Number(whenFree(() => firstValue(this.#database, "SELECT partitions FROM layout")));
  }

  create(partitions: number): void {
    whenFree(() => this.#database.exec("BEGIN IMMEDIATE"));
    this.#commitAfter(() => {
      this.#database.exec(TABLES);
      this.#database.prepare("INSERT INTO layout VALUES (?)").run(partitions);
      this.#database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
    });
  }

  /** Runs `work` with the write lock held, and returns once its inserts are on disk. */
  write<Result>(work: () => Result): Result {
    whenFree(() => this.#prepared().begin.run());
    return this.#commitAfter(work);
  }

  insert(topic: Topic, partition: number, offset: number, record: LogRecord): void {
    const { body, deflated } = toStored(record.body);
    this.#prepared().insert.run(topic, partition, offset, record.seal, body, deflated);
  }

  page(topic: Topic, partition: number, from: number): StoredRecord[] {
    return whenFree(() => {
      const page: StoredRecord[] = [];
      let bytes = 0;
      for (const [offset, seal, body, deflated] of this.#prepared().select.iterate(topic, partition, from)) {
        const record = { offset, seal: bufferOf(seal), body: fromStored({ body: bufferOf(body), deflated }) };
        const expected = from + page.length;
        if (record.offset !== expected) {
          if (page.length > 0) break;
          throw new LogError(`${this.#path} is damaged: ${topic}/${partition} has lost record ${expected}.`);
        }
        page.push(record);
        bytes += record.seal.length + record.body.length;
        if (page.length >= PAGE_RECORDS || bytes >= PAGE_BYTES) break;
      }
      return page;
    });
  }

  end(topic: Topic, partition: number): number {
    return whenFree(() => (this.#prepared().last.get(topic, partition)[0] ?? -1) + 1);
  }

  /** A number that changes whenever another connection commits. */
  dataVersion(): number | undefined {
    return whenFree(() => this.#prepared().dataVersion.get()[0]);
  }

  close(): void {
    closeDatabase(this.#database);
  }

  #commitAfter<Result>(work: () => Result): Result {
    try {
      const result = work();
      this.#prepared().commit.run();
      return result;
    } catch (error) {
      if (this.#database.isTransaction) this.#database.exec("ROLLBACK");
      throw error;
    }
  }

  #formatVersion(): number {
    return Number(whenFree(() => firstValue(this.#database, "PRAGMA user_version")));
  }

  #prepared() {
    this.#statements ??= prepareStatements(this.#database);
    return this.#statements;
  }
}

function isWritable(path: string): boolean {
  try {
    for (const each of [path, dirname(path)]) accessSync(each, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A reader needs the index of the write-ahead log, `-shm`, which cannot be made in a read-only folder. */
function openReadOnly(path: string): Database {
  const options = { readOnly: true, timeout: BUSY_WAIT_MS };
  if (existsSync(`${path}-shm`)) return openDatabase(path, options);
  // No process has the log open, then, and no locks are needed. If it was closed properly, it is all in the one file.
  if (!existsSync(`${path}-wal`)) return openDatabase(new URL("?immutable=1", pathToFileURL(path)), options);
  const noLocks = process.platform === "win32" ? "win32-none" : "unix-none";
  const database = openDatabase(new URL(`?vfs=${noLocks}`, pathToFileURL(path)), options);
  // In this mode SQLite builds the index in memory.
  database.exec("PRAGMA locking_mode = EXCLUSIVE");
  return database;
}

function prepareStatements(database: Database) {
  const prepare = (sql: string) => database.prepare(sql, { returnArrays: true });
  const place = "FROM records WHERE topic = ? AND partition = ?";
  return {
    begin: prepare("BEGIN IMMEDIATE"),
    commit: prepare("COMMIT"),
    insert: prepare("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)"),
    select: prepare(`SELECT offset, seal, body, deflated ${place} AND offset >= ? ORDER BY offset`),
    last: prepare(`SELECT max(offset) ${place}`),
    dataVersion: prepare("PRAGMA data_version"),
  };
}

export function fitsOnePage(records: StoredRecord[]): boolean {
  const bytes = records.reduce((sum, { seal, body }) => sum + seal.length + body.length, 0);
  return records.length <= PAGE_RECORDS && bytes <= PAGE_BYTES;
}

function whenFree<Result>(statement: () => Result): Result {
  let deadline: number | undefined;
  for (;;) {
    try {
      return statement();
    } catch (error) {
      deadline ??= performance.now() + BUSY_LIMIT_MS;
      if (!isBusy(error) || performance.now() > deadline) throw error;
    }
  }
}

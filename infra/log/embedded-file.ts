// The embedded log's SQLite file: its format, and every statement that runs on it.
import Database from "better-sqlite3";
import { LogError } from "../../schemas/errors.ts";
import type { Topic } from "../../schemas/topics.ts";
import { fromStored, type StoredBody, toStored } from "./deflation.ts";
import type { LogRecord, StoredRecord } from "./port.ts";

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
  readonly #database: Database.Database;
  #statements: ReturnType<typeof prepareStatements> | undefined;

  constructor(path: string, mode: "owner" | "guest") {
    this.#database = new Database(path, { fileMustExist: mode === "guest", timeout: BUSY_WAIT_MS });
    try {
      const version = this.#formatVersion();
      if (version > FORMAT_VERSION) {
        throw new LogError(
          `${path} is in format ${version}, and this Pawl reads up to ${FORMAT_VERSION}. Upgrade Pawl.`,
        );
      }
      if (mode === "owner") whenFree(() => this.#database.pragma("journal_mode = WAL"));
      whenFree(() => this.#database.pragma("synchronous = FULL"));
      // On macOS a plain fsync stops at the drive's cache.
      this.#database.pragma("fullfsync = ON");
    } catch (error) {
      this.#database.close();
      throw error;
    }
  }

  /** Undefined until `create` has run. */
  partitions(): number | undefined {
    if (this.#formatVersion() === 0) return undefined;
    return whenFree(() => this.#database.prepare<[], number>("SELECT partitions FROM layout").pluck().get());
  }

  create(partitions: number): void {
    const create = this.#database.transaction(() => {
      this.#database.exec(TABLES);
      this.#database.prepare("INSERT INTO layout VALUES (?)").run(partitions);
      this.#database.pragma(`user_version = ${FORMAT_VERSION}`);
    });
    whenFree(() => create.immediate());
  }

  /** Runs `work` with the write lock held, and returns once its inserts are on disk. */
  write<Result>(work: () => Result): Result {
    const { begin, commit } = this.#prepared();
    whenFree(() => begin.run());
    try {
      const result = work();
      commit.run();
      return result;
    } catch (error) {
      if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
      throw error;
    }
  }

  insert(topic: Topic, partition: number, offset: number, record: LogRecord): void {
    const { body, deflated } = toStored(record.body);
    this.#prepared().insert.run(topic, partition, offset, record.seal, body, deflated);
  }

  page(topic: Topic, partition: number, from: number): StoredRecord[] {
    return whenFree(() => {
      const page: StoredRecord[] = [];
      let bytes = 0;
      for (const row of this.#prepared().select.iterate(topic, partition, from)) {
        const record = { offset: row.offset, seal: row.seal, body: fromStored(row) };
        const expected = from + page.length;
        if (record.offset !== expected) {
          if (page.length > 0) break;
          throw new LogError(`${this.#database.name} is damaged: ${topic}/${partition} has lost record ${expected}.`);
        }
        page.push(record);
        bytes += record.seal.length + record.body.length;
        if (page.length >= PAGE_RECORDS || bytes >= PAGE_BYTES) break;
      }
      return page;
    });
  }

  end(topic: Topic, partition: number): number {
    return whenFree(() => (this.#prepared().last.get(topic, partition) ?? -1) + 1);
  }

  /** A number that changes whenever another connection commits. */
  dataVersion(): number | undefined {
    return whenFree(() => this.#prepared().dataVersion.get());
  }

  close(): void {
    this.#database.close();
  }

  #formatVersion(): number {
    return Number(whenFree(() => this.#database.pragma("user_version", { simple: true })));
  }

  #prepared() {
    this.#statements ??= prepareStatements(this.#database);
    return this.#statements;
  }
}

function prepareStatements(database: Database.Database) {
  const place = "FROM records WHERE topic = ? AND partition = ?";
  return {
    begin: database.prepare("BEGIN IMMEDIATE"),
    commit: database.prepare("COMMIT"),
    insert: database.prepare<[Topic, number, number, Buffer, Buffer, number]>(
      "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)",
    ),
    select: database.prepare<[Topic, number, number], StoredRecord & StoredBody>(
      `SELECT offset, seal, body, deflated ${place} AND offset >= ? ORDER BY offset`,
    ),
    last: database.prepare<[Topic, number], number | null>(`SELECT max(offset) ${place}`).pluck(),
    dataVersion: database.prepare<[], number>("PRAGMA data_version").pluck(),
  };
}

export function fitsOnePage(records: StoredRecord[]): boolean {
  const bytes = records.reduce((sum, { seal, body }) => sum + seal.length + body.length, 0);
  return records.length <= PAGE_RECORDS && bytes <= PAGE_BYTES;
}

export function isBusy(error: unknown): boolean {
  return error instanceof Database.SqliteError && error.code.startsWith("SQLITE_BUSY");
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

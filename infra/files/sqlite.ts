// SQLite, through a package that has the API of `node:sqlite` on Node 20 too, and that ships its binary.
// Blobs are read as Uint8Array. Text is cut at its first NUL, in both directions, so pass such text as a blob.
import { DatabaseSync, type DatabaseSyncInstance, type DatabaseSyncOptions } from "@photostructure/sqlite";

export type Database = DatabaseSyncInstance;
export type Statement = ReturnType<Database["prepare"]>;

/**
 * The package's iterator points at its statement, and its statement at its database, and neither keeps the other from the
 * garbage collector. Reading on after a collection would use freed memory, so here each holds a reference to its parent.
 */
class RetainingDatabase extends DatabaseSync {
  override prepare(...source: Parameters<Database["prepare"]>): Statement {
    const statement = super.prepare(...source);
    const iterate = statement.iterate.bind(statement);
    return Object.defineProperties(statement, {
      database: { value: this },
      iterate: { value: (...values: unknown[]) => Object.assign(iterate(...values), { statement }) },
    });
  }
}

/** With no path, the database spills to a nameless temporary file that is gone once it is closed. */
export function openDatabase(path: string | URL = "", options: DatabaseSyncOptions = {}): Database {
  return new RetainingDatabase(path, options);
}

/**
 * Leaves all that was committed in the main file, and gives up the locks. The package's own `close` does neither until
 * the garbage collector has taken the database's statements.
 */
export function closeDatabase(database: Database): void {
  if (!database.isOpen) return;
  try {
    if (database.isTransaction) database.exec("rollback");
    if (firstValue(database, "pragma locking_mode") === "exclusive") {
      // An exclusive lock can be given up only outside WAL mode, and goes with the next read.
      database.exec("pragma journal_mode = delete; pragma locking_mode = normal; pragma schema_version");
    } else {
      database.exec("pragma wal_checkpoint(truncate)");
    }
    database.exec("pragma shrink_memory");
  } catch {
    // The file is read-only or damaged, or its disk is full. What was committed is still in the write-ahead log.
  }
  database.close();
}

/** The first column of the first row that a query gives. */
export function firstValue(database: Database, sql: string): unknown {
  return database.prepare(sql, { returnArrays: true }).get()?.[0];
}

/** SQLite's name for an error, such as `SQLITE_BUSY`, or else the system's, such as `ENOSPC`. */
export function errorCode(error: unknown): string {
  const { sqliteCodeName, code } = (error ?? {}) as { sqliteCodeName?: string; code?: unknown };
  return sqliteCodeName ?? String(code);
}

export function isBusy(error: unknown): boolean {
  return errorCode(error) === "SQLITE_BUSY";
}

/** A view of the same memory. */
export function bufferOf(blob: Uint8Array): Buffer {
  return Buffer.from(blob.buffer, blob.byteOffset, blob.byteLength);
}

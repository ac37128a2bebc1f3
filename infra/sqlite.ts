// SQLite, through a package that has the API of `node:sqlite` on Node 20 too, and that ships its binary.
// Blobs are read as Uint8Array. Text is cut at its first NUL, in both directions, so pass such text as a blob.
import { DatabaseSync, type DatabaseSyncInstance, type DatabaseSyncOptions } from "@photostructure/sqlite";

export type Database = DatabaseSyncInstance;
export type Statement = ReturnType<Database["prepare"]>;

/** With no path, the database spills to a nameless temporary file that is gone once it is closed. */
export function openDatabase(path: string | URL = "", options: DatabaseSyncOptions = {}): Database {
  return new DatabaseSync(path, options);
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

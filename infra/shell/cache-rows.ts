// The rows of a cache in SQLite. Each has a checksum, because a damaged counter would otherwise be believed.

import { crc32 } from "node:zlib";
import { FORMAT_VERSION } from "../../schemas/batches.ts";
import { bufferOf, type Database, errorCode, firstValue, type Statement } from "../files/sqlite.ts";
import type { Rows } from "./table.ts";
import { dropTextIndexes } from "./text-index.ts";

class BadChecksum extends Error {}

/** Whether an error from a cache means that its file is damaged. */
export function isDamage(error: unknown): boolean {
  return error instanceof BadChecksum || ["SQLITE_CORRUPT", "SQLITE_NOTADB"].includes(errorCode(error));
}

/** Leaves the rows as they are if they were saved under `layout`, and otherwise starts with none. */
export function createRows(database: Database, layout: number): void {
  // A cache may hold parts of events, so none outlasts a change of format.
  const version = 1_000 * FORMAT_VERSION + layout;
  if (firstValue(database, "pragma user_version") === version) return;
  dropTextIndexes(database);
  database.exec(`
    begin;
    drop table if exists cells;
    create table cells (name text, key text, value text not null, checksum integer, primary key (name, key)) without rowid;
    pragma user_version = ${version};
    commit;`);
}

/** Reads the whole cache, and throws if any of it is damaged. */
export function checkRows(database: Database): void {
  const verdict = firstValue(database, "pragma integrity_check(1)");
  if (verdict !== "ok") throw new BadChecksum(String(verdict));
  const all = database.prepare(`select name, ${KEY}, value, checksum from cells`, { returnArrays: true });
  for (const [name, key, value, checksum] of all.iterate()) checked(name, keyFrom(key), value, checksum);
}

export type SavedRow = [table: string, key: string, value: string];

/** A page of every table's rows, in order, that follow the row `after`. */
export function rowsAfter(database: Database, [table, key]: SavedRow, limit: number): SavedRow[] {
  return statementsOf(database)
    .following.all(table, bound(key), limit)
    .map(([name, stored, value, checksum]) => [name, keyFrom(stored), checked(name, keyFrom(stored), value, checksum)]);
}

export function rowsOf(database: Database, name: string): Rows {
  const { get, page, put, remove } = statementsOf(database);
  return {
    get(key) {
      const row = get.get(name, bound(key));
      return row && checked(name, key, row[0], row[1]);
    },
    page: (prefix, after, limit) =>
      page.all(name, bound(after ? `${after}\0` : prefix), bound(`${prefix}\u{10FFFF}`), limit).map((row) => {
        const key = keyFrom(row[0]);
        return [key, checked(name, key, row[1], row[2])];
      }),
    put: (key, value) => void put.run(name, bound(key), value, checksumOf(name, key, value)),
    remove: (key) => void remove.run(name, bound(key)),
  };
}

function checksumOf(name: string, key: string, value: string): number {
  return crc32(name + key + value) | 0;
}

function checked(name: string, key: string, value: string, checksum: number): string {
  if (checksum === checksumOf(name, key, value)) return value;
  throw new BadChecksum("a row does not match its checksum");
}

// A key can hold a user's text, and so a NUL. Such a key goes in and out as a blob, and is stored as text.
const KEY = "iif(instr(key, char(0)), cast(key as blob), key)";
const bound = (key: string) => (key.includes("\0") ? Buffer.from(key) : key);
const keyFrom = (key: string | Uint8Array) => (key instanceof Uint8Array ? bufferOf(key).toString() : key);

const statements = new WeakMap<Database, Record<keyof Rows | "following", Statement>>();

function statementsOf(database: Database) {
  const prepare = (sql: string) => database.prepare(sql, { returnArrays: true });
  const prepared = statements.get(database) ?? {
    get: prepare("select value, checksum from cells where name = ? and key = cast(? as text)"),
    // SQLite compiles a statement again whenever a bare parameter is bound as its limit.
    page: prepare(`
      select ${KEY}, value, checksum from cells
      where name = ? and key >= cast(? as text) and key < cast(? as text) order by key limit ? + 0`),
    following: prepare(`
      select name, ${KEY}, value, checksum from cells
      where (name, key) > (?, cast(? as text)) order by name, key limit ? + 0`),
    put: prepare("insert or replace into cells values (?, cast(? as text), ?, ?)"),
    remove: prepare("delete from cells where name = ? and key = cast(? as text)"),
  };
  statements.set(database, prepared);
  return prepared;
}

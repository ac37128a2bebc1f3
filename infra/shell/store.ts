// A service's state, saved in local SQLite together with its place in the log. It is a cache: delete it and the
// service rebuilds it.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { writeFailure } from "../log/write-failure.ts";
import { type Rows, Table } from "./table.ts";

export interface Tables {
  /** For open work: all in memory. */
  resident<Value>(name: string): Table<Value>;
  /** For what grows with history: read from disk on demand. */
  paged<Value>(name: string): Table<Value>;
}

/** Opens the cache of that name. One saved under another `layout` is emptied. */
export type OpenStore = (name: string, layout: number) => Store;

export class Store implements Tables {
  readonly #database: Database.Database;
  readonly #release: () => void;
  readonly #tables: Table<unknown>[] = [];

  constructor(database: Database.Database, layout: number, release: () => void = () => database.close()) {
    this.#database = database;
    this.#release = release;
    if (database.pragma("user_version", { simple: true }) === layout) return;
    database.exec(`
      begin;
      drop table if exists cells;
      create table cells (name text, key text, value text not null, primary key (name, key)) without rowid;
      pragma user_version = ${layout};
      commit;`);
  }

  resident<Value>(name: string): Table<Value> {
    return this.#add(new Table<Value>(this.#rows(name), true));
  }

  paged<Value>(name: string): Table<Value> {
    return this.#add(new Table<Value>(this.#rows(name), false));
  }

  /** Writes every change so far. They outlive the process only after `commit`, which waits for their causes. */
  stage(): void {
    this.#write(() => {
      if (!this.#database.inTransaction) this.#database.exec("begin");
      for (const table of this.#tables) table.save();
    });
  }

  commit(): void {
    if (this.#database.inTransaction) this.#write(() => this.#database.exec("commit"));
  }

  /** Drops whatever was not committed. */
  close(): void {
    if (this.#database.inTransaction) this.#database.exec("rollback");
    this.#release();
  }

  #write(change: () => void): void {
    try {
      change();
    } catch (error) {
      throw writeFailure(this.#database.name || "a temporary cache", error);
    }
  }

  #add<Value>(table: Table<Value>): Table<Value> {
    this.#tables.push(table);
    return table;
  }

  #rows(name: string): Rows {
    const { get, page, put, remove } = statementsOf(this.#database);
    return {
      get: (key) => get.get(name, key) as string | undefined,
      page: (prefix, after, limit) =>
        page.all(name, after ? `${after}\0` : prefix, `${prefix}\u{10FFFF}`, limit) as [string, string][],
      put: (key, value) => void put.run(name, key, value),
      remove: (key) => void remove.run(name, key),
    };
  }
}

const statements = new WeakMap<Database.Database, Record<keyof Rows, Database.Statement>>();

function statementsOf(database: Database.Database) {
  const prepared = statements.get(database) ?? {
    get: database.prepare("select value from cells where name = ? and key = ?").pluck(),
    // SQLite compiles a statement again whenever a bare parameter is bound as its limit.
    page: database
      .prepare("select key, value from cells where name = ? and key >= ? and key < ? order by key limit ? + 0")
      .raw(),
    put: database.prepare("insert or replace into cells values (?, ?, ?)"),
    remove: database.prepare("delete from cells where name = ? and key = ?"),
  };
  statements.set(database, prepared);
  return prepared;
}

/** A store that spills to a nameless file, and is gone once closed. */
export const temporaryStore: OpenStore = (_name, layout) => new Store(new Database(""), layout);

/** Stores in a folder that several processes may share: each takes the first file of that name that is free. */
export function folderStores(folder: string): OpenStore {
  return (name, layout) => {
    for (let copy = 0; ; ) {
      const path = join(folder, `${encodeURIComponent(name)}.${copy}.db`);
      let database: Database.Database | undefined;
      try {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        database = new Database(path, { timeout: 0 });
        database.exec("pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = normal");
        database.exec("begin exclusive; commit");
        return new Store(database, layout);
      } catch (error) {
        database?.close();
        const code = String((error as { code?: unknown }).code);
        if (code.startsWith("SQLITE_BUSY")) copy++;
        else if (code === "SQLITE_NOTADB" || code === "SQLITE_CORRUPT")
          for (const end of ["", "-wal"]) rmSync(path + end, { force: true });
        else if (/^(EACCES|EROFS|SQLITE_CANTOPEN|SQLITE_READONLY)/.test(code)) return temporaryStore(name, layout);
        else throw writeFailure(path, error);
      }
    }
  };
}

/** Stores that outlive their services but not the process, as a disk would in a simulation. */
export function memoryStores(): OpenStore {
  const free = new Map<string, Database.Database>();
  return (name, layout) => {
    const database = free.get(name) ?? new Database(":memory:");
    free.delete(name);
    return new Store(database, layout, () => free.set(name, database));
  };
}

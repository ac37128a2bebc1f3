// A service's state, saved in local SQLite together with its place in the log. It is a cache: delete it and the
// service rebuilds it.
import { accessSync, constants, existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { LogError, messageOf } from "../../schemas/errors.ts";
import { privateDatabaseFile, privateFolder } from "../files/private-files.ts";
import { closeDatabase, type Database, errorCode, isBusy, openDatabase } from "../files/sqlite.ts";
import { writeFailure } from "../log/write-failure.ts";
import { checkRows, createRows, isDamage, rowsAfter, rowsOf, type SavedRow } from "./cache-rows.ts";
import { type Rows, Table } from "./table.ts";
import { TextIndex } from "./text-index.ts";

/** A cache up to this size is checked whole when it opens. Checking a larger one would slow every restart. */
const CHECKED_WHOLE_BYTES = 16_000_000;
const PAGE_ROWS = 1_000;

export interface Tables {
  /** For open work: all in memory. */
  resident<Value>(name: string): Table<Value>;
  /** For what grows with history: read from disk on demand. */
  paged<Value>(name: string): Table<Value>;
  /** For open work that may wait for days: resident, except for the values that are waiting. */
  pagedWhile<Value>(name: string, isWaiting: (value: Value) => boolean): Table<Value>;
}

/** Opens the cache of that name. One saved under another `layout` is emptied. */
export type OpenStore = (name: string, layout: number) => Store;

export class Store implements Tables {
  readonly #database: Database;
  readonly #release: () => void;
  readonly #tables: { save(): void }[] = [];

  constructor(database: Database, layout: number, release: () => void = () => closeDatabase(database)) {
    this.#database = database;
    this.#release = release;
    createRows(database, layout);
  }

  resident<Value>(name: string): Table<Value> {
    return this.#add(new Table<Value>({ resident: this.saved(name) }));
  }

  paged<Value>(name: string): Table<Value> {
    return this.#add(new Table<Value>({ paged: this.saved(name) }));
  }

  pagedWhile<Value>(name: string, isPaged: (value: Value) => boolean): Table<Value> {
    return this.#add(new Table({ resident: this.saved(name), paged: this.saved(`${name}.waiting`), isPaged }));
  }

  /** It is no part of a snapshot. */
  textIndex(name: string): TextIndex {
    const index = new TextIndex(this.#database, name);
    this.#tables.push(index);
    return index;
  }

  /** Writes every change so far. They outlive the process only after `commit`, which waits for their causes. */
  stage(): void {
    this.#write(() => {
      if (!this.#database.isTransaction) this.#database.exec("begin");
      for (const table of this.#tables) table.save();
    });
  }

  commit(): void {
    if (this.#database.isTransaction) this.#write(() => this.#database.exec("commit"));
  }

  /** Every row as it was last staged, in order. */
  *savedRows(): Generator<SavedRow, void> {
    for (let last: SavedRow | undefined = ["", "", ""]; last; ) {
      const after: SavedRow = last;
      const page = this.#read(() => rowsAfter(this.#database, after, PAGE_ROWS));
      yield* page;
      last = page[PAGE_ROWS - 1];
    }
  }

  /** Call before any table is opened. If `pages` throws, the rows stay as they were. */
  async replaceRows(pages: AsyncIterable<SavedRow[]>): Promise<void> {
    this.#write(() => this.#database.exec("begin; delete from cells"));
    try {
      for await (const page of pages) {
        this.#write(() => {
          for (const [table, key, value] of page) rowsOf(this.#database, table).put(key, value);
        });
      }
      this.commit();
    } finally {
      if (this.#database.isTransaction) this.#database.exec("rollback");
    }
  }

  /** Drops whatever was not committed. */
  close(): void {
    if (!this.#database.isOpen) return;
    if (this.#database.isTransaction) this.#database.exec("rollback");
    this.#release();
  }

  #write(change: () => void): void {
    try {
      change();
    } catch (error) {
      throw this.#discardIfDamaged(error) ?? writeFailure(this.#database.location() || "a temporary cache", error);
    }
  }

  #read<Result>(query: () => Result): Result {
    try {
      return query();
    } catch (error) {
      throw this.#discardIfDamaged(error) ?? error;
    }
  }

  #discardIfDamaged(error: unknown): LogError | undefined {
    const path = isDamage(error) && this.#database.location();
    if (!path) return undefined;
    removeCache(path);
    return new LogError(
      `The cache ${path} was damaged (${messageOf(error)}), and is removed. Start again, and it is rebuilt from the log.`,
    );
  }

  #add<Value>(table: Table<Value>): Table<Value> {
    this.#tables.push(table);
    return table;
  }

  /** The rows of one table, as they were last staged. */
  saved(name: string): Rows {
    const rows = rowsOf(this.#database, name);
    return {
      ...rows,
      get: (key) => this.#read(() => rows.get(key)),
      page: (prefix, after, limit) => this.#read(() => rows.page(prefix, after, limit)),
    };
  }
}

/** A store that spills to a nameless file, and is gone once closed. */
export const temporaryStore: OpenStore = (_name, layout) => new Store(withPageCache(openDatabase()), layout);

/** Stores in a folder that several processes may share: each takes the first file of that name that is free. */
export function folderStores(folder: string): OpenStore {
  return (name, layout) => {
    for (let copy = 0; ; copy++) {
      const path = join(folder, `${encodeURIComponent(name)}.${copy}.db`);
      try {
        privateFolder(folder);
        accessSync(existsSync(path) ? path : folder, constants.W_OK);
        return openOrRebuild(path, layout);
      } catch (error) {
        const readOnly = /^(EACCES|EPERM|EROFS|SQLITE_CANTOPEN|SQLITE_READONLY)$/.test(errorCode(error));
        if (readOnly) return temporaryStore(name, layout);
        if (!isBusy(error)) throw writeFailure(path, error);
      }
    }
  };
}

function openOrRebuild(path: string, layout: number): Store {
  try {
    return openCache(path, layout);
  } catch (error) {
    // Damage to the table's own definition shows as a plain SQL error.
    if (!isDamage(error) && errorCode(error) !== "SQLITE_ERROR") throw error;
    removeCache(path);
    return openCache(path, layout);
  }
}

function openCache(path: string, layout: number): Store {
  privateDatabaseFile(path);
  const database = openDatabase(path);
  try {
    // A row of over a quarter of a page takes a further page of its own, and an open proposal has about 1,500 bytes.
    database.exec("pragma page_size = 8192");
    database.exec("pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = normal");
    database.exec("begin exclusive; commit");
    const store = new Store(withPageCache(database), layout);
    if (statSync(path).size <= CHECKED_WHOLE_BYTES) checkRows(database);
    return store;
  } catch (error) {
    closeDatabase(database);
    throw error;
  }
}

function removeCache(path: string): void {
  for (const file of [`${path}-wal`, path]) rmSync(file, { force: true });
}

function withPageCache(database: Database): Database {
  database.exec("pragma cache_size = -16000");
  return database;
}

/** Stores that outlive their services but not the process, as a disk would in a simulation. */
export function memoryStores(): OpenStore {
  const free = new Map<string, Database>();
  return (name, layout) => {
    const database = free.get(name) ?? openDatabase(":memory:");
    free.delete(name);
    return new Store(database, layout, () => free.set(name, database));
  };
}

// All that an audit remembers of what it has read. Kept in a file, it is a checkpoint, from which a later audit goes on.
import { statSync } from "node:fs";
import { privateDatabaseFile } from "../../infra/files/private-files.ts";
import { closeDatabase, firstValue, openDatabase } from "../../infra/files/sqlite.ts";
import { Store, type Tables, temporaryStore } from "../../infra/shell/store.ts";
import type { Table } from "../../infra/shell/table.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";

/** "PawA", which tells a checkpoint from any other SQLite file. */
const APPLICATION_ID = 0x50617741;
const LAYOUT = 1;

export interface StagedTables extends Tables {
  /** Moves what has changed from memory to disk. */
  stage(): void;
}

export class AuditMemory {
  readonly #store: Store;
  readonly #about: Table<{ logId: string; head: string; cores: string }>;
  readonly #cores: string;

  /** `cores` names the versions and layouts of the cores whose states it is to hold. */
  constructor(path: string | undefined, logId: string, cores: string) {
    this.#store = path === undefined ? temporaryStore("audit", LAYOUT) : openCheckpoint(path);
    this.#about = this.#store.resident("about");
    this.#cores = cores;
    const about = this.#about.get("");
    if (!about || (about.logId === logId && about.cores === cores)) return;
    this.#store.close();
    const why = about.logId === logId ? "another release made it" : "it is the checkpoint of another log";
    throw new InputError(`${path}: ${why}. Give another file, and audit the log from its start.`);
  }

  /** The head at which the last audit ended, if there was one. */
  get head(): string | undefined {
    return this.#about.get("")?.head;
  }

  /** Tables whose names are apart from those of any other part. */
  part(name: string): StagedTables {
    const store = this.#store;
    return {
      resident: (table) => store.resident(`${name}/${table}`),
      paged: (table) => store.paged(`${name}/${table}`),
      pagedWhile: (table, isWaiting) => store.pagedWhile(`${name}/${table}`, isWaiting),
      stage: () => store.stage(),
    };
  }

  /** Until this is called, the file is as it was. */
  keep(logId: string, head: string): void {
    this.#about.set("", { logId, head, cores: this.#cores });
    this.#store.stage();
    this.#store.commit();
  }

  close(): void {
    this.#store.close();
  }
}

function openCheckpoint(path: string): Store {
  const isNew = !statSync(path, { throwIfNoEntry: false })?.size;
  let database: ReturnType<typeof openDatabase> | undefined;
  try {
    if (isNew) privateDatabaseFile(path);
    database = openDatabase(path);
    if (isNew) database.exec(`pragma application_id = ${APPLICATION_ID}`);
    if (firstValue(database, "pragma application_id") !== APPLICATION_ID) throw new Error("it is another kind of file");
    database.exec("pragma locking_mode = exclusive; begin exclusive; commit");
    return new Store(database, LAYOUT);
  } catch (error) {
    if (database) closeDatabase(database);
    throw new InputError(`${path} cannot be used as an audit's checkpoint: ${messageOf(error)}.`);
  }
}

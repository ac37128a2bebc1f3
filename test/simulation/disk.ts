// A machine's caches: the real store on SQLite in memory. A crash loses what was not committed.

import { type Database, openDatabase } from "../../infra/files/sqlite.ts";
import { type OpenStore, Store } from "../../infra/shell/store.ts";
import type { Table } from "../../infra/shell/table.ts";
import type { Process } from "./process.ts";

export { Store };

/** Opening a database costs more than all that a seed does with it, so emptied ones serve again for the same layout. */
const spare = new Map<number, Database[]>();

function emptyDatabase(layout: number): Database {
  return spare.get(layout)?.pop() ?? openDatabase(":memory:");
}

function recycle(database: Database, layout: number): void {
  database.exec("delete from cells");
  spare.set(layout, [...(spare.get(layout) ?? []), database]);
}

/** Stands in for the audit's own. */
export const temporaryStore: OpenStore = (_name, layout) => {
  const database = emptyDatabase(layout);
  return new Store(database, layout, () => recycle(database, layout));
};

interface File {
  name: string;
  layout: number;
  database: Database;
  inUse: boolean;
  /** Its user's tables of open work. */
  resident: Map<string, Table<unknown>>;
}

export class Disk {
  #files: File[] = [];

  /** Call for each new process, once the one before it has had its last turn. */
  mount(process: Process): OpenStore {
    this.#release();
    return (name, layout) => {
      const file = this.#files.find((each) => each.name === name && !each.inUse) ?? this.#create(name, layout);
      file.inUse = true;
      const store = new Store(file.database, layout, () => {
        file.inUse = false;
      });
      const { commit, resident, pagedWhile } = Store.prototype;
      store.commit = () => {
        if (!process.dead) commit.call(store);
        process.world.faults.at(process, `after saving ${name}`);
      };
      store.resident = <Value>(table: string) => {
        file.resident.set(table, resident.call(store, table));
        return file.resident.get(table) as Table<Value>;
      };
      store.pagedWhile = <Value>(table: string, isWaiting: (value: Value) => boolean) => {
        file.resident.set(table, pagedWhile.call(store, table, isWaiting));
        return file.resident.get(table) as Table<Value>;
      };
      return store;
    };
  }

  /** Every row of open work that the running process has. */
  *residentRows(): Generator<string> {
    for (const { name, resident } of this.#files.filter(({ inUse }) => inUse)) {
      for (const [table, rows] of resident) {
        for (const row of rows.pairs()) yield `${name} ${table} ${JSON.stringify(row)}`;
      }
    }
  }

  erase(): void {
    this.#release();
    for (const { database, layout } of this.#files.splice(0)) recycle(database, layout);
  }

  #release(): void {
    for (const file of this.#files) {
      if (file.database.isTransaction) file.database.exec("rollback");
      file.inUse = false;
    }
  }

  #create(name: string, layout: number): File {
    const file = { name, layout, database: emptyDatabase(layout), inUse: false, resident: new Map() };
    this.#files.push(file);
    return file;
  }
}

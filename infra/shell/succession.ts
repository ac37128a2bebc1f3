// Lets a restarted process say who it was, so that nobody need wait for its predecessor's session or leases to run out.
//
// A cache is locked for as long as its process lives. So whoever can open this one knows that the last to write it is
// gone. Only liveness rests on that: a process that is wrongly named here joins again.
import type { OpenStore, Store } from "./store.ts";
import type { Table } from "./table.ts";

export class Succession {
  readonly #store: Store;
  readonly #ids: Table<string>;

  constructor(openStore: OpenStore, role: string) {
    this.#store = openStore(`${role}.ids`, 1);
    this.#ids = this.#store.resident("ids");
  }

  /** The id that was last noted under this name, here or by the process before. */
  last(name: string): string | undefined {
    return this.#ids.get(name);
  }

  note(name: string, id: string): void {
    if (this.#ids.get(name) === id) return;
    this.#ids.set(name, id);
    this.#store.stage();
    this.#store.commit();
  }

  close(): void {
    this.#store.close();
  }
}

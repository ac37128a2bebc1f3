// Lets a restarted process say who it was, so that nobody need wait for its predecessor's session or leases to run out.
//
// A cache is locked for as long as its process lives. So whoever can open this one knows that the last to write it is
// gone. Only liveness rests on that: a process that is wrongly named here joins again.
import type { OpenStore, Store } from "./store.ts";
import type { Table } from "./table.ts";

export class Succession {
  /** The id that the last process in this place noted, if one did. */
  readonly predecessor: string | undefined;
  readonly #store: Store;
  readonly #ids: Table<string>;

  /** Whoever opens a place of this name must be able to stand in for whoever had it. */
  constructor(openStore: OpenStore, place: string) {
    this.#store = openStore(`${place}.id`, 1);
    this.#ids = this.#store.resident("ids");
    this.predecessor = this.#ids.get("last");
  }

  note(id: string): void {
    if (this.#ids.get("last") === id) return;
    this.#ids.set("last", id);
    this.#store.stage();
    this.#store.commit();
  }

  close(): void {
    this.#store.close();
  }
}

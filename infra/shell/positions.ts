// How far a service has read. It is saved with the service's state, so the two always agree.
import type { EventId } from "../../schemas/batches.ts";
import type { Topic } from "../../schemas/topics.ts";
import { type Cursor, START } from "../stream/chain.ts";
import type { Tables } from "./store.ts";
import type { Table } from "./table.ts";

export class Positions {
  readonly #cursors: Table<Cursor>;
  /** The last event taken of each journal, and of each inbox writer that there ever was. */
  readonly #journals: Table<number>;
  readonly #writers: Table<number>;

  constructor(tables: Tables) {
    this.#cursors = tables.resident("shell.cursors");
    this.#journals = tables.resident("shell.journals");
    this.#writers = tables.paged("shell.writers");
  }

  /** Where to resume. It may lag what was taken: the events between are read again, and dropped. */
  cursor(topic: Topic): Cursor {
    return this.#cursors.get(topic) ?? START;
  }

  move(topic: Topic, cursor: Cursor): void {
    this.#cursors.set(topic, cursor);
  }

  last(topic: Topic, writer = ""): EventId {
    return { topic, writer, number: this.#taken(writer).get(topic + writer) ?? 0 };
  }

  has({ topic, writer, number }: EventId): boolean {
    return number <= (this.#taken(writer).get(topic + writer) ?? 0);
  }

  take({ topic, writer, number }: EventId): void {
    this.#taken(writer).set(topic + writer, number);
  }

  #taken(writer: string): Table<number> {
    return writer === "" ? this.#journals : this.#writers;
  }
}

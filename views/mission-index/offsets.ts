// A journal is checked from a known link onward, so a stream can resume only from a cursor that was kept.
import type { Tables } from "../../infra/shell/store.ts";
import { keyOf, type Table } from "../../infra/shell/table.ts";
import { type Cursor, START } from "../../infra/stream/chain.ts";
import type { Topic } from "../../schemas/topics.ts";

const EVENTS_APART = 500;

export class OffsetIndex {
  readonly #cursors: Table<Cursor>;

  constructor(tables: Tables) {
    this.#cursors = tables.paged("bookmarks");
  }

  note(topic: Topic, cursor: Cursor): void {
    const key = keyOf(topic, Math.floor(cursor.count / EVENTS_APART));
    if (!this.#cursors.get(key)) this.#cursors.set(key, cursor);
  }

  /** A cursor from which every event after `number` is read. */
  before(topic: Topic, number: number): Cursor {
    for (let stretch = Math.floor(number / EVENTS_APART); stretch >= 0; stretch--) {
      const cursor = this.#cursors.get(keyOf(topic, stretch));
      if (cursor && cursor.count <= number) return cursor;
    }
    return START;
  }
}

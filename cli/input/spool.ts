// Holds the checked rows on disk, so that memory stays flat and a file that changes afterwards changes nothing.
import { openDatabase } from "../../infra/sqlite.ts";

const PAGE_ROWS = 500;
const PAGE_CHARACTERS = 1_000_000;

export interface SpooledRow {
  id: string;
  /** Canonical JSON. */
  input: string;
  line: number;
}

export class Spool {
  count = 0;
  readonly #database = openDatabase();
  readonly #insert;
  readonly #lineOf;
  readonly #repeat;
  readonly #after;

  constructor() {
    this.#database.exec(`
      PRAGMA temp_store = FILE;
      PRAGMA cache_size = -16000;
      CREATE TABLE rows (
        position INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        line INTEGER NOT NULL,
        occurrences INTEGER NOT NULL DEFAULT 1,
        input TEXT NOT NULL
      );
      BEGIN;
    `);
    const database = this.#database;
    this.#insert = database.prepare("INSERT OR IGNORE INTO rows (id, line, input) VALUES (?, ?, ?)");
    this.#lineOf = database.prepare("SELECT line FROM rows WHERE id = ?");
    this.#repeat = database.prepare("UPDATE rows SET occurrences = occurrences + 1 WHERE id = ? RETURNING occurrences");
    this.#after = database.prepare(
      `SELECT position, id, line, input FROM rows WHERE position > ? ORDER BY position LIMIT ${PAGE_ROWS}`,
    );
  }

  /** Adds the row, or returns the line of the one that has its id. */
  add({ id, line, input }: SpooledRow): number | undefined {
    if (this.#insert.run(id, line, input).changes === 0) return this.#lineOf.get(id)?.line;
    this.count++;
    return undefined;
  }

  /** Counts one more occurrence of a row that was added, and returns how many there are now. */
  repeat(id: string): number {
    return this.#repeat.get(id)?.occurrences ?? 1;
  }

  /** No statement stays open between pages, so iterations may overlap or be abandoned. */
  *rows(): Generator<SpooledRow> {
    let position = 0;
    for (;;) {
      const page: SpooledRow[] = [];
      let characters = 0;
      for (const row of this.#after.iterate(position)) {
        page.push(row);
        position = row.position;
        characters += row.input.length;
        if (characters > PAGE_CHARACTERS) break;
      }
      if (page.length === 0) return;
      yield* page;
    }
  }

  close(): void {
    this.#database.close();
  }
}

// Holds the checked rows on disk, so that memory stays flat and a file that changes afterwards changes nothing.
import { openDatabase } from "../../infra/files/sqlite.ts";

const PAGE_ROWS = 500;
const PAGE_CHARACTERS = 1_000_000;

export interface SpooledRow {
  line: number;
  /** The id that the file gives the row, if it does. */
  id: string | null;
  /** Canonical JSON. */
  input: string;
  inputHash: string;
  /** A `Fingerprint`, as JSON. */
  fingerprint: string;
}

export class Spool {
  count = 0;
  readonly #database = openDatabase();
  readonly #insert;
  readonly #lineOf;
  readonly #after;

  constructor() {
    this.#database.exec(`
      PRAGMA temp_store = FILE;
      PRAGMA cache_size = -16000;
      CREATE TABLE rows (position INTEGER PRIMARY KEY, line INTEGER, id TEXT UNIQUE, input, inputHash, fingerprint);
      BEGIN;
    `);
    const database = this.#database;
    this.#insert = database.prepare("INSERT OR IGNORE INTO rows VALUES (NULL, ?, ?, ?, ?, ?)");
    this.#lineOf = database.prepare("SELECT line FROM rows WHERE id = ?");
    this.#after = database.prepare(`SELECT * FROM rows WHERE position > ? ORDER BY position LIMIT ${PAGE_ROWS}`);
  }

  /** Adds the row, or returns the line of the one that has its id. */
  add({ line, id, input, inputHash, fingerprint }: SpooledRow): number | undefined {
    if (this.#insert.run(line, id, input, inputHash, fingerprint).changes === 0) return this.#lineOf.get(id)?.line;
    this.count++;
    return undefined;
  }

  /** No statement stays open between pages, so iterations may overlap or be abandoned. */
  *rows(): Generator<SpooledRow & { position: number }> {
    let position = 0;
    for (;;) {
      const page: (SpooledRow & { position: number })[] = [];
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

// A file's rows and what is decided about each, in a temporary database, so that memory does not grow with the file.
import { openDatabase } from "../../../infra/files/sqlite.ts";
import type { FileRow, Match } from "./matches.ts";
import type { RowRecord } from "./row-history.ts";

export class Worksheet {
  readonly #database = openDatabase();
  readonly #statements;

  constructor() {
    const database = this.#database;
    database.exec(`
      PRAGMA temp_store = FILE;
      PRAGMA cache_size = -16000;
      CREATE TABLE rows (inputHash, position, row, PRIMARY KEY (inputHash, position)) WITHOUT ROWID;
      CREATE TABLE matches (position INTEGER PRIMARY KEY, mission, match);
      CREATE INDEX matched ON matches (mission) WHERE mission IS NOT NULL;
      CREATE TABLE missions (position INTEGER PRIMARY KEY, mission);
      CREATE TABLE changes (record);
      BEGIN;
    `);
    this.#statements = {
      addRow: database.prepare("INSERT INTO rows VALUES (?, ?, ?)"),
      addMatch: database.prepare("INSERT INTO matches VALUES (?, ?, ?)"),
      match: database.prepare("SELECT match FROM matches WHERE position = ?"),
      matched: database.prepare("SELECT 1 FROM matches WHERE mission = ?"),
      addMission: database.prepare("INSERT INTO missions VALUES (?, ?)"),
      mission: database.prepare("SELECT mission FROM missions WHERE position = ?"),
      addChange: database.prepare("INSERT INTO changes VALUES (?)"),
    };
  }

  addRow({ position, line, id, inputHash, fingerprint }: FileRow): void {
    this.#statements.addRow.run(inputHash, position, JSON.stringify({ position, line, id, inputHash, fingerprint }));
  }

  /** The rows that share an input, each group in the file's order. */
  *groups(): Generator<[inputHash: string, rows: FileRow[]]> {
    let group: [string, FileRow[]] | undefined;
    for (const { inputHash, row } of this.#database.prepare("SELECT * FROM rows ORDER BY 1, 2").iterate()) {
      if (group && group[0] !== inputHash) yield group;
      if (!group || group[0] !== inputHash) group = [inputHash, []];
      group[1].push(JSON.parse(row));
    }
    if (group) yield group;
  }

  setMatch({ position }: FileRow, match: Match): void {
    this.#statements.addMatch.run(position, match.earlier?.mission ?? null, JSON.stringify(match));
  }

  matchOf({ position }: FileRow): Match {
    return JSON.parse(this.#statements.match.get(position).match);
  }

  isMatched(mission: string): boolean {
    return this.#statements.matched.get(mission) !== undefined;
  }

  setMission({ position }: FileRow, mission: string): void {
    this.#statements.addMission.run(position, mission);
  }

  /** Undefined for a row that is not to run. */
  missionOf({ position }: FileRow): string | undefined {
    return this.#statements.mission.get(position)?.mission;
  }

  addChange(record: RowRecord): void {
    this.#statements.addChange.run(JSON.stringify(record));
  }

  *changes(): Generator<RowRecord> {
    for (const { record } of this.#database.prepare("SELECT record FROM changes").iterate()) yield JSON.parse(record);
  }

  close(): void {
    this.#database.close();
  }
}

// One episode's view of the database. All episodes share the original rows, and each keeps only those it changes.
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Database, Flight, Reservation, User } from "./rows.ts";

export function own<Row>(rows: Record<string, Row>, id: string): Row | undefined {
  return Object.hasOwn(rows, id) ? rows[id] : undefined;
}

class Table<Row> {
  readonly #original: Record<string, Row>;
  readonly #changed = new Map<string, Row>();

  constructor(original: Record<string, Row>) {
    this.#original = original;
  }

  /** A copy, which changes nothing until it is `set`. */
  get(id: string): Row | undefined {
    return structuredClone(this.#changed.get(id) ?? this.original(id));
  }

  /** The row as it was when the episode began. It must not be changed. */
  original(id: string): Row | undefined {
    return own(this.#original, id);
  }

  set(id: string, row: Row): void {
    this.#changed.set(id, structuredClone(row));
  }

  /** The rows that differ from the original. */
  changes(): Record<string, Row> {
    return Object.fromEntries([...this.#changed].filter(([id, row]) => !isDeepStrictEqual(row, this.original(id))));
  }
}

export class Store {
  readonly reservations: Table<Reservation>;
  readonly users: Table<User>;
  readonly #flights: Database["flights"];

  constructor(database: Database) {
    this.reservations = new Table(database.reservations);
    this.users = new Table(database.users);
    this.#flights = database.flights;
  }

  /** No tool changes a flight, not even its free seats. */
  flight(flightNumber: string): Flight | undefined {
    return own(this.#flights, flightNumber);
  }

  /** The same for two views of one database exactly when they hold the same rows. */
  fingerprint(): string {
    const sorted = (_key: string, value: unknown) =>
      value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
        : value;
    return hash("sha256", JSON.stringify([this.reservations.changes(), this.users.changes()], sorted));
  }

  equals(other: Store): boolean {
    return this.fingerprint() === other.fingerprint();
  }
}

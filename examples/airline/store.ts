// One episode's view of the database. All episodes share the original rows, and each keeps only those it changes.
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

  equals(other: Table<Row>): boolean {
    const touched = [...this.#changed.keys(), ...other.#changed.keys()];
    return touched.every((id) => isDeepStrictEqual(this.get(id), other.get(id)));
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

  /** Both must be views of one database. */
  equals(other: Store): boolean {
    return this.reservations.equals(other.reservations) && this.users.equals(other.users);
  }
}

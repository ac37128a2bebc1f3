// After a restart, several services catch up on the same few records. What the first made of each serves the rest.

import type { StoredRecord } from "../log/port.ts";
import type { Cancel } from "../time/clock.ts";
import type { Cursor } from "./chain.ts";
import type { LogConnection } from "./connection.ts";
import type { CheckedRecord } from "./record-checker.ts";

const MAX_BYTES = 2_000_000;
const KEPT_FOR_MS = 3_000;

export class RecentReadings {
  readonly #connection: LogConnection;
  /** By offset. */
  readonly #readings = new Map<number, { head: string; seal: Buffer; reading: CheckedRecord }>();
  #bytes = 0;
  #cancelForgetting: Cancel | undefined;

  constructor(connection: LogConnection) {
    this.#connection = connection;
    connection.signal.addEventListener("abort", () => this.#forget());
  }

  /** A reader whose chain has another head must read for itself, and so find that it is broken. */
  of({ head }: Cursor, record: StoredRecord, read: () => CheckedRecord): CheckedRecord {
    const { offset, seal, body } = record;
    const earlier = this.#readings.get(offset);
    if (earlier?.head === head && earlier.seal.equals(seal)) return earlier.reading;
    const reading = read();
    const { clock, signal } = this.#connection;
    // What a record without events means can change, as when a key is certified or a suspect is voided.
    if (reading.deliveries.length === 0 || this.#bytes > MAX_BYTES || signal.aborted) return reading;
    this.#readings.set(offset, { head, seal, reading });
    this.#bytes += seal.length + body.length;
    this.#cancelForgetting ??= clock.after(KEPT_FOR_MS, () => this.#forget());
    return reading;
  }

  #forget(): void {
    this.#cancelForgetting?.();
    this.#cancelForgetting = undefined;
    this.#readings.clear();
    this.#bytes = 0;
  }
}

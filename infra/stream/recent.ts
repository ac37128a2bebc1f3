// After a restart, several services catch up on the same few records. What the first made of each serves the rest.
import type { StoredRecord } from "../log/port.ts";
import type { Cursor } from "./chain.ts";
import type { Reading } from "./reader.ts";

const MAX_BYTES = 2_000_000;

interface Kept {
  bytes: number;
  /** By offset. */
  readings: Map<number, { head: string; seal: Buffer; reading: Reading }>;
}

export class RecentReadings {
  /** Held weakly, since nothing needs it once all have caught up. */
  #kept: WeakRef<Kept> | undefined;

  /** A reader whose chain has another head must read for itself, and so find that it is broken. */
  of({ head }: Cursor, record: StoredRecord, read: () => Reading): Reading {
    let kept = this.#kept?.deref();
    if (!kept) {
      kept = { bytes: 0, readings: new Map() };
      this.#kept = new WeakRef(kept);
    }
    const earlier = kept.readings.get(record.offset);
    if (earlier?.head === head && earlier.seal.equals(record.seal)) return earlier.reading;
    const reading = read();
    kept.bytes += record.seal.length + record.body.length;
    // What a record without events means can change, as when a key is certified or a suspect is voided.
    if (reading.deliveries.length > 0 && kept.bytes <= MAX_BYTES)
      kept.readings.set(record.offset, { head, seal: record.seal, reading });
    return reading;
  }
}

// One partition of one topic, as this process reads it. However many services listen, a record is checked once.
import { LogError } from "../../schemas/errors.ts";
import { Conditions } from "../async/conditions.ts";
import { Fifo } from "../async/fifo.ts";
import type { LogRecord, StoredRecord } from "../log/port.ts";
import { yieldToIo } from "../time/clock.ts";
import type { Cursor } from "./chain.ts";
import type { LogConnection } from "./connection.ts";
import type { Delivery } from "./delivery.ts";
import { RecentReadings } from "./recent.ts";
import { type CheckedRecord, RecordChecker, recordName } from "./record-checker.ts";
import type { PartitionAddress } from "./seal.ts";

export interface Listener {
  /**
   * On an exclusive log, gets this process's events as they are written, before they are on disk. The listener must
   * then let nothing leave the process before `Hub.synced`. It may get an event twice.
   */
  onEarly?(deliveries: Delivery[]): void;
  /** Gets every durable record. `early` says that its events already went to `onEarly`. */
  onRecord(reading: CheckedRecord, early: boolean): void;
  /** Asked between pages while catching up. */
  room?(): Promise<void>;
  readonly signal: AbortSignal;
}

/** A record that this process wrote, and so need not check or decode. */
export interface OwnRecord extends LogRecord {
  /** Undefined if the chain is no longer where the writer expected it. */
  read(before: Cursor): CheckedRecord | undefined;
}

export class Feed {
  /** Undefined until someone has read to the end. */
  cursor: Cursor | undefined;
  readonly #connection: LogConnection;
  readonly #address: PartitionAddress;
  readonly #reader: RecordChecker;
  /** Each listener with the first offset that it has not had. */
  readonly #listeners = new Map<Listener, number>();
  readonly #unsynced = new Fifo<Delivery>();
  /** Records written here and not yet read, by their seal. */
  readonly #own = new Map<string, OwnRecord>();
  readonly #recent: RecentReadings;
  readonly #conditions = new Conditions();

  constructor(connection: LogConnection, address: PartitionAddress) {
    this.#connection = connection;
    this.#address = address;
    this.#reader = new RecordChecker(address, connection.keyring);
    this.#recent = new RecentReadings(connection);
  }

  /** Resolves once the listener has caught up and joined the others. It stays until its signal aborts. */
  async follow(from: Cursor, listener: Listener): Promise<void> {
    const { log, clock } = this.#connection;
    const { topic, partition } = this.#address;
    if (from.offset > 0 && from.offset > (await log.end(topic, partition))) throw this.#lostTail(from.offset - 1);
    let cursor = from;
    while (!listener.signal.aborted && !(this.cursor && cursor.offset >= this.cursor.offset)) {
      const page = await log.read(topic, partition, cursor.offset);
      if (page.length === 0) this.startAt(cursor);
      await this.#reader.prepare(page);
      for (const record of page) {
        if (listener.signal.aborted) return;
        const reading = this.#recent.of(cursor, record, () => this.#reader.read(cursor, record));
        listener.onRecord(reading, false);
        cursor = reading.cursor;
      }
      if (page.length > 0) await Promise.all([listener.room?.(), yieldToIo(clock)]);
    }
    if (listener.signal.aborted) return;
    this.#listeners.set(listener, cursor.offset);
    listener.signal.addEventListener("abort", () => this.#listeners.delete(listener));
    listener.onEarly?.(this.#unsynced.toArray());
  }

  startAt(cursor: Cursor): void {
    if (this.cursor) return;
    this.cursor = cursor;
    this.#run().catch(this.#connection.fail);
  }

  /** Resolves once the record at `offset` has been read. */
  passed(offset: number): Promise<void> {
    return this.#conditions.until(() => (this.cursor?.offset ?? 0) > offset);
  }

  /** For a writer on an exclusive log. */
  deliverEarly(deliveries: Delivery[]): void {
    for (const delivery of deliveries) this.#unsynced.push(delivery);
    for (const listener of this.#listeners.keys()) listener.onEarly?.(deliveries);
  }

  /** For a writer, before it appends. */
  expect(record: OwnRecord): void {
    if (this.cursor) this.#own.set(record.seal.toString("latin1"), record);
  }

  /** For a writer, once its append is acknowledged. A new record at an offset that was read before shows a lost tail. */
  checkOffset(record: OwnRecord, offset: number): void {
    if (offset < (this.cursor?.offset ?? 0) && this.#own.has(record.seal.toString("latin1")))
      throw this.#lostTail(offset);
  }

  async #run(): Promise<void> {
    const { log, signal } = this.#connection;
    while (this.cursor) {
      const page = await log.wait(this.#address.topic, this.#address.partition, this.cursor.offset, signal);
      if (page.length === 0) return;
      await this.#reader.prepare(page);
      for (const record of page) this.#take(record);
    }
  }

  #take(record: StoredRecord): void {
    if (!this.cursor || record.offset < this.cursor.offset || this.#connection.signal.aborted) return;
    const seal = record.seal.toString("latin1");
    const own = this.#own.get(seal)?.body.equals(record.body) ? this.#own.get(seal) : undefined;
    if (own) this.#own.delete(seal);
    const reading = own?.read(this.cursor) ?? this.#reader.read(this.cursor, record);
    const early = own !== undefined && this.#connection.log.exclusive;
    if (early) for (const _ of reading.deliveries) this.#unsynced.shift();
    this.cursor = reading.cursor;
    for (const [listener, from] of this.#listeners) {
      if (record.offset >= from) listener.onRecord(reading, early && listener.onEarly !== undefined);
    }
    this.#conditions.check();
  }

  #lostTail(offset: number): LogError {
    return new LogError(
      `${recordName(this.#address, offset)} was read before and is gone: the log has lost its tail, or was restored ` +
        "from a backup. Effects may have happened that it no longer shows. If the whole log was put back, run: pawl restore begin",
    );
  }
}

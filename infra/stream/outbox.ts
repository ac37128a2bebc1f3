// What this process writes to one partition of one topic. Entries gather while the last write is under way, and go out
// as one signed batch.

import type { Batch } from "../../schemas/batches.ts";
import { LogError, messageOf } from "../../schemas/errors.ts";
import { isJournal } from "../../schemas/topics.ts";
import { Conditions } from "../async/conditions.ts";
import { MAX_RECORD_BYTES } from "../log/port.ts";
import { backoffMs } from "../time/backoff.ts";
import { type Cancel, sleep } from "../time/clock.ts";
import { encode } from "./codec.ts";
import type { LogConnection } from "./connection.ts";
import type { Delivery } from "./delivery.ts";
import type { Feed, OwnRecord } from "./feed.ts";
import type { RecordWriter } from "./record-writer.ts";
import type { PartitionAddress } from "./seal.ts";

const MAX_BATCH_ENTRIES = 2_000;
const MAX_BODY_BYTES = MAX_RECORD_BYTES - 256;
/** How long entries that can wait are kept back, in the hope of sharing a write with one that cannot. */
const LINGER_MS = 10;
const BACKOFF = { firstMs: 50, longestMs: 2_000 };

interface UnsentEntry {
  author: RecordWriter;
  entry: Batch["entries"][number];
  deliveries: Delivery[];
}

interface EncodedBatch {
  author: RecordWriter;
  entries: number;
  body: Buffer;
  deliveries: Delivery[];
}

export class Outbox {
  readonly #connection: LogConnection;
  readonly #address: PartitionAddress;
  readonly #feed: Feed;
  readonly #requestFlush: () => void;
  readonly #conditions = new Conditions();
  // One queue for all authors, so that the log's order is the order in which early listeners got the events.
  readonly #pending: UnsentEntry[] = [];
  #added = 0;
  #settled = 0;
  #sending = false;
  #awaitedWrites = 0;
  /** Set while all that is pending can wait. */
  #cancelLinger: Cancel | undefined;

  constructor(connection: LogConnection, address: PartitionAddress, feed: Feed, requestFlush: () => void) {
    this.#connection = connection;
    this.#address = address;
    this.#feed = feed;
    this.#requestFlush = requestFlush;
  }

  /** How many entries are not yet confirmed. */
  get backlog(): number {
    return this.#added - this.#settled;
  }

  add(author: RecordWriter, entry: UnsentEntry["entry"], canWait = false): void {
    const { log, clock } = this.#connection;
    const deliveries = author.number(entry);
    const isFirst = this.#pending.push({ author, entry, deliveries }) === 1;
    this.#added++;
    if (!canWait || log.exclusive) this.#stopLingering();
    else if (isFirst) this.#cancelLinger = clock.after(LINGER_MS, () => this.#flushNow());
    this.#requestFlush();
    if (log.exclusive) this.#feed.deliverEarly(deliveries);
  }

  /** Sends nothing more until `written` resolves. An exclusive log commits all its topics together, and need not wait. */
  sendAfter(written: Promise<void>): void {
    if (this.#connection.log.exclusive) return;
    this.#awaitedWrites++;
    written.then(() => {
      this.#awaitedWrites--;
      this.#requestFlush();
    }, this.#connection.fail);
  }

  /** Resolves once every entry added so far is confirmed, or its author is fenced. */
  settled(): Promise<void> {
    const added = this.#added;
    return this.#conditions.until(() => this.#settled >= added);
  }

  /** Appends a claim and reads up to it. True if it holds. */
  async claim(author: RecordWriter): Promise<boolean> {
    await this.settled();
    await this.#feed.passed(await this.#append(author.seal(encode(this.#address.topic, { entries: [] }), [])));
    const cursor = this.#feed.cursor;
    if (cursor?.owner === author.id) author.adopt(cursor);
    return cursor?.owner === author.id;
  }

  /** Encodes what can be written now, and returns a call for each record that sends it. Throws if it cannot. */
  prepare(): (() => void)[] {
    const { log, fail } = this.#connection;
    const cuts: EncodedBatch[] = [];
    if (this.#awaitedWrites > 0) return [];
    // An exclusive log takes everything in one commit. Elsewhere order needs one write in flight.
    while (this.#pending.length > 0 && !this.#cancelLinger && (log.exclusive || !this.#sending)) {
      this.#sending = true;
      cuts.push(this.#cut());
    }
    return cuts.map((cut) => () => void this.#send(cut).catch(fail));
  }

  #stopLingering(): void {
    this.#cancelLinger?.();
    this.#cancelLinger = undefined;
  }

  #flushNow(): void {
    this.#stopLingering();
    this.#requestFlush();
  }

  async #send({ author, entries, body, deliveries }: EncodedBatch): Promise<void> {
    if (!author.fenced) {
      const record = author.seal(body, deliveries);
      const offset = await this.#append(record);
      if (isJournal(this.#address.topic)) {
        await this.#feed.passed(offset);
        const cursor = this.#feed.cursor;
        author.fenced ||= cursor?.owner !== author.id || cursor.count < author.confirmed + deliveries.length;
      }
      if (!author.fenced) author.confirmed += deliveries.length;
    }
    this.#settled += entries;
    this.#sending = false;
    this.#conditions.check();
    if (this.#pending.length > 0) this.#requestFlush();
  }

  /** Takes the longest run of one author's entries that fits in a record. */
  #cut(): EncodedBatch {
    const { topic } = this.#address;
    const { author } = this.#pending[0] as UnsentEntry;
    let length = 1;
    while (length < MAX_BATCH_ENTRIES && this.#pending[length]?.author === author) length++;
    for (; length > 0; length >>= 1) {
      const entries = this.#pending.slice(0, length).map(({ entry }) => entry);
      const body = encode(topic, { entries, heads: author.heads() });
      if (body.length > MAX_BODY_BYTES) continue;
      const deliveries = ([] as Delivery[]).concat(...this.#pending.splice(0, length).map((each) => each.deliveries));
      return { author, entries: length, body, deliveries };
    }
    throw new LogError(`An entry of ${topic} is over the limit of ${MAX_RECORD_BYTES} bytes.`);
  }

  /** A write whose outcome is unknown is sent again as it was. If both land, readers drop the second. */
  async #append(record: OwnRecord): Promise<number> {
    const { log, clock, logger, signal } = this.#connection;
    const { topic, partition } = this.#address;
    this.#feed.expect(record);
    for (let failures = 1; ; failures++) {
      signal.throwIfAborted();
      let offset: number;
      try {
        offset = await log.append(topic, partition, record);
      } catch (error) {
        if (log.exclusive || signal.aborted) throw error;
        logger.warn({ topic, partition, cause: messageOf(error) }, `cannot write ${topic}; trying again`);
        await sleep(clock, backoffMs(failures, BACKOFF));
        continue;
      }
      this.#feed.checkOffset(record, offset);
      return offset;
    }
  }
}

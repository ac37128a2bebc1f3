// Reads one partition of one topic from its start, or from a checkpoint. It verifies and hashes each record on the way.
import type { StoredRecord } from "../../infra/log/port.ts";
import { type Cursor, START } from "../../infra/stream/chain.ts";
import { type CheckedRecord, RecordChecker, recordName } from "../../infra/stream/record-checker.ts";
import type { PartitionAddress } from "../../infra/stream/seal.ts";
import type { EventId } from "../../schemas/batches.ts";
import { LogError } from "../../schemas/errors.ts";
import { isJournal } from "../../schemas/topics.ts";
import { type CheckedPage, Pages, type SignedLog } from "./pages.ts";
import type { TopicPartition } from "./partitions.ts";
import { RunningHash, type SavedHash } from "./running-hash.ts";
import { type SavedSequences, Sequences } from "./sequences.ts";

export interface Notes {
  problem(text: string): void;
  setAside(text: string): void;
  /** Called after each record. It may throw, to stop the audit. */
  progress(): void;
}

/** Where a reading of one partition has got to. */
export interface SavedReading {
  cursor: Cursor;
  hash: SavedHash;
  sequences: SavedSequences;
}

export class PartitionAudit {
  readonly address: PartitionAddress;
  readonly hash: RunningHash;
  cursor: Cursor;
  /** The partition's end when the audit began. */
  goal = 0;
  /** True once a problem in this partition has been reported, so that its consequences are not reported as well. */
  damaged = false;
  readonly #source: SignedLog;
  readonly #notes: Notes;
  readonly #reader: RecordChecker;
  readonly #pages: Pages;
  readonly #sequences: Sequences;
  #page: CheckedPage = { records: [], seals: [] };
  #index = 0;
  #peeked: CheckedRecord | undefined;
  /** Set at a broken link. The records after a broken link are not part of the history. */
  #halted = false;
  #unreadable = false;

  /** `pinned` lists the lengths at which the caller will ask for the partition's hash. */
  constructor(
    source: SignedLog,
    { topic, partition }: TopicPartition,
    pinned: number[],
    notes: Notes,
    saved?: SavedReading,
  ) {
    this.address = { logId: source.logId, topic, partition };
    this.hash = new RunningHash(pinned, saved?.hash);
    this.cursor = saved?.cursor ?? START;
    this.#sequences = new Sequences(saved?.sequences);
    this.#source = source;
    this.#notes = notes;
    this.#reader = new RecordChecker(this.address, source.keyring);
    this.#pages = new Pages(source, this.address, this.#reader);
  }

  save(): SavedReading {
    return { cursor: this.cursor, hash: this.hash.save(), sequences: this.#sequences.save() };
  }

  has({ writer, number }: Omit<EventId, "topic">): boolean {
    return number <= (isJournal(this.address.topic) ? this.cursor.count : this.#sequences.last(writer));
  }

  /** The offsets of unreadable records that neither a later link nor the root key has shown to be junk. */
  suspects(): number[] {
    return this.cursor.suspects.filter((offset) => !this.#source.keyring.isVoided(this.address, offset));
  }

  /** Verifies and decodes the next record without moving past it. Undefined at the end, and at a broken link. */
  async peek(): Promise<CheckedRecord | undefined> {
    if (this.#peeked || this.#halted) return this.#peeked;
    const record = this.#page.records[this.#index] ?? (await this.#turnPage());
    try {
      this.#peeked = record && this.#reader.read(this.cursor, record, this.#page.seals[this.#index]);
    } catch (error) {
      if (!(error instanceof LogError)) throw error;
      this.#halted = true;
      if (this.suspects().length > 0) this.blameSuspects();
      else this.#problem(error.message);
    }
    return this.#peeked;
  }

  /** The bytes of the record that `peek` returned. */
  get stored(): StoredRecord {
    return this.#page.records[this.#index] as StoredRecord;
  }

  /** Moves past the record that `peek` returned, and returns that record without any events that were stored before. */
  take(reading: CheckedRecord): CheckedRecord {
    const { offset } = this.cursor;
    const record = this.stored;
    this.#peeked = undefined;
    this.#pass(record);
    this.cursor = reading.cursor;
    if (reading.setAside !== undefined) {
      this.#notes.setAside(`${recordName(this.address, offset)}: ${reading.setAside}.`);
      this.#sequences.setAside(this.address, record, this.#source.keyring);
    }
    const [first] = reading.deliveries;
    if (!first || isJournal(this.address.topic)) return reading;
    const last = this.#sequences.last(first.writer);
    if (first.number > last + 1) this.lost({ writer: first.writer, number: last + 1 }, offset, "this record follows");
    this.#sequences.advance(first.writer, first.number + reading.deliveries.length - 1, offset);
    return first.number > last
      ? reading
      : { ...reading, deliveries: reading.deliveries.slice(last - first.number + 1) };
  }

  /** Reports an event that should have come before `offset`. `needing` ends the message, with what shows the loss. */
  lost({ writer, number }: Omit<EventId, "topic">, offset: number, needing: string): void {
    if (this.damaged) return;
    if (this.suspects().length > 0) return this.blameSuspects();
    const changed = isJournal(this.address.topic) ? undefined : this.#sequences.unreadableAfter(writer);
    const event = `event ${number}${writer && ` of the writer ${writer}`}, which ${needing}`;
    this.#problem(
      changed === undefined
        ? `${recordName(this.address, offset)}: a record was dropped, moved or cut off: nothing before here holds ${event}.`
        : `${recordName(this.address, changed)}: the record was changed: it is unreadable, and no other holds ${event}.`,
    );
  }

  blameSuspects(): void {
    for (const offset of this.suspects())
      this.#problem(
        `${recordName(this.address, offset)}: the record is unreadable, and the chain does not go on without it.`,
      );
  }

  /** Hashes the remaining records up to `targetEnd`, without decoding them. */
  async skim(): Promise<void> {
    while (this.hash.length < this.goal) {
      const record = this.#page.records[this.#index] ?? (await this.#turnPage());
      if (!record) return;
      this.#pass(record);
    }
  }

  /** Frees the buffered records. Records past a broken link are hashed first, so that a damaged log has a head too. */
  async close(): Promise<void> {
    if (this.#halted) await this.skim();
    this.#page = { records: [], seals: [] };
  }

  #pass(record: StoredRecord): void {
    this.#index++;
    this.hash.add(record);
    this.#notes.progress();
  }

  async #turnPage(): Promise<StoredRecord | undefined> {
    if (this.#unreadable) return undefined;
    try {
      this.#page = await this.#pages.next(this.hash.length, this.goal);
      this.#index = 0;
      return this.#page.records[0];
    } catch (error) {
      if (!(error instanceof LogError)) throw error;
      this.#unreadable = true;
      this.#problem(`${recordName(this.address, this.hash.length)}: the record cannot be read: ${error.message}`);
      return undefined;
    }
  }

  #problem(text: string): void {
    this.damaged = true;
    this.#notes.problem(text);
  }
}

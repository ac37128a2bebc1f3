// The embedded log: one SQLite file. Its owner hosts the services; guests read, and leave records in the inboxes.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError, LogError, messageOf } from "../../../schemas/errors.ts";
import { isJournal, partitionsOf, TOPICS, type Topic } from "../../../schemas/topics.ts";
import { privateFolder } from "../../files/private-files.ts";
import { type Lease, type Log, type LogRecord, MAX_RECORD_BYTES, type StoredRecord } from "../port.ts";
import { Waiters } from "../waiters.ts";
import { writeFailure } from "../write-failure.ts";
import { fitsOnePage, LogFile } from "./file.ts";
import { type OwnerLock, takeOwnerLock } from "./lock.ts";

const POLL_MS = 50;

/** One partition of one topic. */
interface EmbeddedPartition {
  readonly topic: Topic;
  readonly partition: number;
  /** As of this process's last look at the file. Another process may have moved it on since. */
  end: number;
}

interface Append {
  readonly topic: Topic;
  readonly partition: number;
  readonly record: LogRecord;
  resolve(offset: number): void;
  reject(error: unknown): void;
}

/** A folder has one owner at a time, and any number of guests. A guest needs no owner, but needs a log to be there. */
export async function openEmbeddedLog(directory: string, mode: "owner" | "guest"): Promise<Log> {
  const folder = resolve(directory);
  const path = join(folder, "log.db");
  let lock: OwnerLock | undefined;
  let file: LogFile | undefined;
  try {
    if (mode === "owner") {
      privateFolder(folder, ["/log.db*", "/owner.lock", "/owner.pid", "/keys/*.pem"]);
      lock = await takeOwnerLock(folder);
    } else if (!existsSync(path)) {
      throw noLogIn(folder);
    }
    file = new LogFile(path, mode);
    if (mode === "guest" && file.partitions() === undefined) throw noLogIn(folder);
    return new EmbeddedLog(folder, path, file, lock);
  } catch (error) {
    file?.close();
    lock?.release();
    throw explain(error, `Cannot open ${path}`);
  }
}

class EmbeddedLog implements Log {
  readonly location: string;
  readonly exclusive: boolean;
  readonly #folder: string;
  readonly #file: LogFile;
  readonly #lock: OwnerLock | undefined;
  readonly #places = new Map<Topic, EmbeddedPartition[]>();
  readonly #waiters = new Waiters<EmbeddedPartition>();
  #partitions: number | undefined;
  #queue: Append[] = [];
  #seenVersion: number | undefined;
  #poller: NodeJS.Timeout | undefined;
  #failure: Error | undefined;
  #closed = false;

  constructor(folder: string, path: string, file: LogFile, lock: OwnerLock | undefined) {
    this.location = path;
    this.exclusive = lock !== undefined;
    this.#folder = folder;
    this.#file = file;
    this.#lock = lock;
    const partitions = file.partitions();
    if (partitions !== undefined) this.#layOut(partitions);
  }

  async create(partitions: number): Promise<number> {
    if (this.#partitions !== undefined) return this.#partitions;
    if (!Number.isInteger(partitions) || partitions < 1) {
      throw new InputError(`A log needs a whole number of partitions, at least 1, not ${partitions}.`);
    }
    try {
      this.#file.create(partitions);
      this.#layOut(partitions);
    } catch (error) {
      throw explain(error, `Cannot create ${this.location}`);
    }
    return partitions;
  }

  append(topic: Topic, partition: number, record: LogRecord): Promise<number> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      if (this.#closed) throw this.#closedError();
      if (!this.exclusive && isJournal(topic)) {
        throw new LogError(`Only the process that runs on ${this.#folder} may append to ${topic}.`);
      }
      if (this.#queue.length === 0) queueMicrotask(() => this.#commit());
      this.#queue.push({ topic, partition, record, resolve, reject });
    });
  }

  async read(topic: Topic, partition: number, from: number): Promise<StoredRecord[]> {
    return this.#page(this.#place(topic, partition), from);
  }

  async wait(topic: Topic, partition: number, from: number, signal: AbortSignal): Promise<StoredRecord[]> {
    if (this.#closed || signal.aborted) return [];
    const place = this.#place(topic, partition);
    if (from < place.end) return this.#pageBeforeEnd(place, from);
    this.#poller ??= setInterval(() => this.#poll(), POLL_MS);
    return this.#waiters.add(place, from, signal);
  }

  async end(topic: Topic, partition: number): Promise<number> {
    const place = this.#place(topic, partition);
    try {
      this.#noticeOthers();
    } catch (error) {
      throw explain(error, `Cannot read ${this.location}`);
    }
    return place.end;
  }

  async lease(_role: string, onChange: (partitions: number[]) => void): Promise<Lease> {
    if (!this.exclusive) throw new LogError(`Only the process that runs on ${this.#folder} may hold a lease.`);
    if (this.#partitions === undefined) throw noLogIn(this.#folder);
    const length = this.#partitions;
    let released = false;
    const assign = () => {
      if (!released && !this.#closed) onChange(Array.from({ length }, (_, partition) => partition));
    };
    assign();
    return {
      renew: () => void setImmediate(assign),
      release: async () => {
        released = true;
      },
    };
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#commit();
    this.#closed = true;
    clearInterval(this.#poller);
    for (const waiter of this.#waiters.all()) waiter.resolve([]);
    this.#file.close();
    this.#lock?.release();
  }

  #layOut(partitions: number): void {
    this.#partitions = partitions;
    for (const topic of TOPICS) {
      const length = partitionsOf(topic, partitions);
      const places = Array.from({ length }, (_, partition) => ({ topic, partition, end: 0 }));
      this.#places.set(topic, places);
    }
    this.#noticeOthers();
  }

  #commit(): void {
    const appends = this.#queue;
    if (appends.length === 0) return;
    this.#queue = [];
    const fresh = new Map<EmbeddedPartition, StoredRecord[]>();
    let offsets: number[];
    try {
      offsets = this.#file.write(() => {
        // With the write lock held nobody else can commit, so the ends are exact from here on.
        this.#noticeOthers();
        return appends.map((append) => this.#insert(append, fresh));
      });
    } catch (error) {
      const failure = writeFailure(this.location, error);
      // The owner's services have already acted on these records, so nothing that follows from them may be stored.
      if (this.exclusive) this.#failure = failure;
      for (const append of appends) append.reject(failure);
      return;
    }
    for (const [index, offset] of offsets.entries()) appends[index]?.resolve(offset);
    for (const [place, records] of fresh) this.#advance(place, place.end + records.length, records);
  }

  #insert({ topic, partition, record }: Append, fresh: Map<EmbeddedPartition, StoredRecord[]>): number {
    const place = this.#place(topic, partition);
    const bytes = record.seal.length + record.body.length;
    if (bytes > MAX_RECORD_BYTES) {
      throw new LogError(`a record of ${bytes} bytes for ${topic} is over the limit of ${MAX_RECORD_BYTES}.`);
    }
    const records = fresh.get(place) ?? [];
    const offset = place.end + records.length;
    this.#file.insert(topic, partition, offset, record);
    records.push({ offset, seal: record.seal, body: record.body });
    fresh.set(place, records);
    return offset;
  }

  /** Moves a place's end and wakes its waiters. `fresh` spares a query for those that waited at the old end. */
  #advance(place: EmbeddedPartition, end: number, fresh?: StoredRecord[]): void {
    const inMemory = fresh && fitsOnePage(fresh) ? fresh : undefined;
    place.end = end;
    for (const waiter of this.#waiters.at(place)) {
      if (waiter.from >= end) continue;
      try {
        waiter.resolve(inMemory?.[0]?.offset === waiter.from ? [...inMemory] : this.#pageBeforeEnd(place, waiter.from));
      } catch (error) {
        waiter.reject(error);
      }
    }
  }

  #noticeOthers(): void {
    const version = this.#file.dataVersion();
    if (version === this.#seenVersion) return;
    for (const places of this.#places.values()) {
      for (const place of places) this.#advance(place, this.#file.end(place.topic, place.partition));
    }
    this.#seenVersion = version;
  }

  #poll(): void {
    // Stopping here, and not when the last waiter leaves, saves a new timer for every commit.
    if (this.#waiters.isEmpty) {
      clearInterval(this.#poller);
      this.#poller = undefined;
      return;
    }
    try {
      this.#noticeOthers();
    } catch (error) {
      for (const waiter of this.#waiters.all()) waiter.reject(explain(error, `Cannot read ${this.location}`));
    }
  }

  #page(place: EmbeddedPartition, from: number): StoredRecord[] {
    try {
      return this.#file.page(place.topic, place.partition, from);
    } catch (error) {
      throw explain(error, `Cannot read ${this.location}`);
    }
  }

  #pageBeforeEnd(place: EmbeddedPartition, from: number): StoredRecord[] {
    const page = this.#page(place, from);
    if (page.length > 0) return page;
    throw new LogError(`${this.location} is damaged: ${place.topic}/${place.partition} has lost record ${from}.`);
  }

  #place(topic: Topic, partition: number): EmbeddedPartition {
    if (this.#closed) throw this.#closedError();
    const places = this.#places.get(topic);
    if (!places) throw noLogIn(this.#folder);
    const place = places[partition];
    if (!place) throw new LogError(`${topic} has no partition ${partition} in ${this.location}.`);
    return place;
  }

  #closedError(): LogError {
    return new LogError(`${this.location} is closed.`);
  }
}

function noLogIn(folder: string): InputError {
  return new InputError(`There is no Pawl log in ${folder}. Run this in the colony's folder, or give --data.`, {
    code: "not_found",
  });
}

function explain(error: unknown, context: string): Error {
  if (error instanceof LogError || error instanceof InputError) return error;
  return new LogError(`${context}: ${messageOf(error)}`, { cause: error });
}

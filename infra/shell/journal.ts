// The shell around a core, for one partition: it folds the journal, claims it, and then turns inputs into entries.
// A standby goes on folding the owner's entries, and keeps its place in the inputs, until it is promoted.

import type { Events, JournalEntry, Observations } from "../../schemas/batches.ts";
import { LogError } from "../../schemas/errors.ts";
import { isJournal, type Journal, type Topic, WRITERS } from "../../schemas/topics.ts";
import { Conditions } from "../async/conditions.ts";
import type { Credential } from "../keys/authority.ts";
import { type Delivery, idOf } from "../stream/delivery.ts";
import type { Hub } from "../stream/hub.ts";
import type { Outbox } from "../stream/outbox.ts";
import type { CheckedRecord } from "../stream/record-checker.ts";
import { RecordWriter } from "../stream/record-writer.ts";
import type { Cancel } from "../time/clock.ts";
import { clockProblem, isFarAhead, isReset } from "../time/skew.ts";
import type { Artifacts } from "./artifacts.ts";
import { type Cache, Checkpoints } from "./checkpoints.ts";
import { CLOCK_RESET, type Core, type CoreState, fold, rewind, step } from "./core.ts";
import { FoldQueue } from "./fold-queue.ts";
import { HEAD_HASH_DIGITS, headsSeenOf, lostTail } from "./heads.ts";
import type { Host } from "./host.ts";
import { reportLag } from "./lag-report.ts";
import type { Tenure } from "./leased.ts";
import { Merge } from "./merge.ts";
import { Positions } from "./positions.ts";
import { orFail, type Running } from "./running.ts";
import type { Table } from "./table.ts";

/** Where a service does what its core cannot. */
export interface Hooks<J extends Journal> {
  /** See `Consumer.hold`. */
  hold?(delivery: Delivery): Promise<unknown> | undefined;
  /** What the process sees of an input, such as the result of user code. It is recorded with the entry. */
  observe?(delivery: Delivery): Observations[J] | null;
  /** The claim holds, and no input has been taken yet. */
  onClaimed?(): void;
  /** The entry is not durable yet: see `synced`. */
  onDecided?(event: Events[J]): void;
  /** On Kafka, this event may go out a moment later, to share a write with the next. */
  canWait?(event: Events[J]): boolean;
  onRecord?(topic: Topic, reading: CheckedRecord): void;
}

export interface PartitionOwner extends Tenure {
  credential: Credential;
  cache?: Cache;
}

/** Past this many unconfirmed entries, no input is taken. */
const MAX_BACKLOG = 5_000;

export class JournalShell<J extends Journal, State extends CoreState> implements Running {
  readonly state: State;
  readonly ready: Promise<void>;
  readonly warm: Promise<void> | undefined;
  readonly #hub: Hub;
  readonly #core: Core<J, State>;
  readonly #owner: PartitionOwner;
  readonly #hooks: Hooks<J>;
  readonly #controller = new AbortController();
  readonly #outbox: Outbox;
  readonly #artifacts: Artifacts | undefined;
  readonly #positions: Positions;
  readonly #times: Table<number>;
  readonly #checkpoints: Checkpoints;
  readonly #inputs: Merge;
  readonly #unfolded: FoldQueue;
  readonly #standingBy = new Conditions();
  #author: RecordWriter | undefined;
  /** Timers wait for this, or a restart would expire leases whose renewals are still unread. */
  #caughtUp = false;
  #alarm: { at: number; cancel: Cancel } | undefined;

  constructor({ hub, openStore, artifacts }: Host, core: Core<J, State>, owner: PartitionOwner, hooks: Hooks<J> = {}) {
    this.#hub = hub;
    this.#core = core;
    this.#owner = owner;
    this.#hooks = hooks;
    this.#outbox = hub.outbox(core.journal, owner.partition);
    const { cache = { store: openStore(hub.cacheName(core.journal, owner.partition), core.layout) } } = owner;
    const { store } = cache;
    this.#positions = new Positions(store);
    this.#times = store.resident("shell.times");
    this.#artifacts = core.usesLargeValues && artifacts;
    // A large value must be durable before the entry that refers to it.
    const values = artifacts.forCore(owner.credential, (stored) => this.#outbox.sendAfter(stored));
    this.state = core.open(store, { logId: hub.logId, partition: owner.partition, partitions: hub.partitions, values });
    this.#checkpoints = new Checkpoints(hub, cache, () => this.synced());
    this.#inputs = this.#merge();
    this.#unfolded = new FoldQueue(this.#artifacts, (reading) => this.closed || this.#readOwn(reading), hub.fail);

    const { signal } = this.#controller;
    const folded = orFail(hub, signal, this.#followJournal());
    this.warm =
      owner.promoted &&
      orFail(
        hub,
        signal,
        folded.then(() => this.#inputs.start()),
      );
    this.ready = orFail(
      hub,
      signal,
      Promise.all([folded, owner.promoted]).then(() => this.#takeOver()),
    );
    const reader = { name: core.journal, partition: owner.partition, topics: core.reads, positions: this.#positions };
    hub.progress.track({ ...reader, ready: this.warm ?? this.ready }, signal);
  }

  get closed(): boolean {
    return this.#controller.signal.aborted;
  }

  /** Gives the core something that the process saw. */
  observe(observed: Observations[J]): void {
    if (!this.closed) this.#take(null, observed);
  }

  /** Resolves with true once every entry so far is durable, and with false if this owner was fenced first. */
  async synced(): Promise<boolean> {
    await (this.#hub.log.exclusive ? this.#hub.synced() : this.#outbox.settled());
    return !this.#author?.fenced;
  }

  finish(): Promise<void> {
    return this.#checkpoints.finish();
  }

  close(): void {
    this.#controller.abort();
    this.#alarm?.cancel();
    this.#checkpoints.close();
  }

  async #followJournal(): Promise<void> {
    const { journal } = this.#core;
    await this.#artifacts?.catchUp();
    await this.#hub.feed(journal, this.#owner.partition).follow(this.#positions.cursor(journal), {
      onRecord: (reading) => (this.#author ? this.#readOwn(reading) : this.#unfolded.add(reading)),
      room: () => this.#unfolded.emptied(),
      signal: this.#controller.signal,
    });
  }

  async #takeOver(): Promise<void> {
    const { journal, reads, version } = this.#core;
    const { partition, credential } = this.#owner;
    const { signal } = this.#controller;
    if (signal.aborted) return;
    const witnesses = await headsSeenOf(this.#hub, journal, partition);
    const end = await this.#hub.log.end(journal, partition);
    await this.#hub.feed(journal, partition).passed(end - 1);
    await this.#unfolded.emptied();
    if (signal.aborted) return;

    const { epoch, count, suspects, core } = this.#positions.cursor(journal);
    const ahead = witnesses.find((witness) => witness.count > count);
    const suspect = suspects.find(
      (offset) => !this.#hub.keyring.isVoided(this.#hub.address(journal, partition), offset),
    );
    if (suspect !== undefined) throw unreadableTail(journal, partition, suspect);
    if (ahead)
      throw new LogError(
        `${lostTail(ahead, partition, this.#positions.cursor(journal))} Effects may have happened that it no longer shows. Go on from a backup, or from before the loss: pawl export --at TIME, then pawl import`,
      );
    if (core > version) throw new LogError(`${journal}[${partition}] was written by a newer release. Upgrade Pawl.`);

    const author = new RecordWriter(this.#hub.address(journal, partition), credential, this.#hub.clock, {
      epoch: epoch + 1,
      core: version,
    });
    const holds = await this.#outbox.claim(author);
    await this.#unfolded.emptied();
    if (signal.aborted) return;
    if (!holds || this.#positions.cursor(journal).owner !== author.id) return this.#fence();
    author.heads = () => reads.filter(isJournal).map((topic) => this.#headOf(topic));
    this.#author = author;
    this.#hub.logger.info({ journal, partition, epoch: epoch + 1 }, "claimed");
    this.#checkClock();
    this.#hooks.onClaimed?.();
    this.#fireDue();

    reportLag(this.#hub, WRITERS[journal][0], { partition, topics: reads, positions: this.#positions }, signal);
    this.#standingBy.check();
    await (this.warm ? this.#inputs.catchUp() : this.#inputs.start());
    this.#caughtUp = true;
    this.#ring();
  }

  #merge(): Merge {
    const core = this.#core;
    const consumer = {
      topics: core.reads,
      early: true,
      hold: (delivery: Delivery) => {
        // A standby passes an input only once the owner's journal shows that it was taken.
        if (!this.#author && core.takes(delivery))
          return this.#standingBy.until(() => this.#author !== undefined || this.#positions.has(delivery));
        if (!this.#author) return undefined;
        if (this.#outbox.backlog > MAX_BACKLOG) return this.#outbox.settled();
        return this.#artifacts?.awaitReferences(delivery.event) ?? this.#hooks.hold?.(delivery);
      },
      onEvent: (delivery: Delivery) => {
        if (core.takes(delivery)) this.#take(delivery, this.#hooks.observe?.(delivery) ?? null);
      },
      onRecord: (topic: Topic, reading: CheckedRecord) => {
        this.#hooks.onRecord?.(topic, reading);
        this.#checkpoints.changed();
      },
    };
    return new Merge(this.#hub, this.#owner.partition, this.#positions, consumer, this.#controller.signal);
  }

  /** Before the claim this folds what earlier owners decided. After it, it watches for the next owner. */
  #readOwn({ cursor, deliveries, setAside }: CheckedRecord): void {
    if (this.#author && cursor.owner !== this.#author.id) return this.#fence();
    for (const delivery of deliveries) if (!this.#positions.has(delivery)) this.#fold(delivery);
    this.#positions.move(this.#core.journal, cursor);
    this.#checkpoints.changed();
    this.#standingBy.check();
    // One more link proves to every reader that the record set aside was junk.
    if (setAside && this.#author) this.#write(null, null, null);
  }

  #fold(delivery: Delivery): void {
    const entry = delivery.entry as JournalEntry<J>;
    if (delivery.opensEntry) {
      if (entry.cause && !this.#positions.has(entry.cause)) this.#positions.take(entry.cause);
      fold(this.#core, this.state, entry, this.#lastAt);
      this.#times.set("last", entry.at);
    }
    this.#positions.take(delivery);
  }

  #take(cause: Delivery | null, observed: Observations[J] | null): void {
    this.#checkClock();
    this.#write(cause, null, observed);
    this.#fireDue();
  }

  #write(cause: Delivery | null, timer: string | null, observed: Observations[J] | null, at = this.#now()): void {
    const author = this.#author;
    if (!author) throw new Error("Broken invariant: a decision before the claim");
    this.#times.set("last", at);
    let events: Events[J][];
    try {
      events = step(this.#core, this.state, { at, cause, timer, observed });
    } catch (error) {
      if (this.#hub.log.exclusive) throw error;
      return void this.#stopOn(error).catch(this.#hub.fail);
    }
    const canWait = this.#hooks.canWait !== undefined && events.every(this.#hooks.canWait);
    this.#outbox.add(author, { at, cause: cause && idOf(cause), timer, observed, events }, canWait);
    this.#positions.take({ topic: this.#core.journal, writer: "", number: author.numbered });
    for (const event of events) this.#hooks.onDecided?.(event);
    this.#checkpoints.changed();
  }

  /**
   * An owner that was replaced, and has not heard yet, reads inputs that follow from its successor's entries. Its core
   * may throw on those, and then nothing is wrong.
   */
  async #stopOn(error: unknown): Promise<void> {
    const { journal } = this.#core;
    const feed = this.#hub.feed(journal, this.#owner.partition);
    this.close();
    await feed.passed((await this.#hub.log.end(journal, this.#owner.partition)) - 1);
    if (feed.cursor?.owner === this.#author?.id) throw error;
    this.#fence();
  }

  #fireDue(): void {
    const { timers } = this.state;
    for (let key = timers.nextDue(); key !== undefined && !this.closed; key = timers.nextDue())
      this.#write(null, key, null);
    if (this.closed || !this.#caughtUp || timers.earliest >= (this.#alarm?.at ?? Number.POSITIVE_INFINITY)) return;
    this.#alarm?.cancel();
    const cancel = this.#hub.clock.after(timers.earliest - this.#now(), () => this.#ring());
    this.#alarm = { at: timers.earliest, cancel };
  }

  #ring(): void {
    this.#alarm = undefined;
    if (this.closed) return;
    try {
      this.#checkClock();
      const now = this.#now();
      this.#times.set("last", now);
      this.state.timers.collect(now);
      this.#fireDue();
    } catch (error) {
      this.#hub.fail(error);
    }
  }

  get #lastAt(): number {
    return this.#times.get("last") ?? 0;
  }

  #now(): number {
    return Math.max(this.#hub.clock.now(), this.#lastAt);
  }

  /** Throws if the journal's time is far ahead of the clock, unless an operator has allowed it to go back. */
  #checkClock(): void {
    const now = this.#hub.clock.now();
    if (!isFarAhead(this.#lastAt, now)) return;
    if (!isReset(this.#hub.keyring.clockResetAt, now))
      throw new LogError(`${this.#core.journal}: ${clockProblem(this.#lastAt, now)}`, { code: "clock_behind" });
    rewind(this.#core, this.state, this.#lastAt, now);
    this.#times.set("last", now);
    this.#write(null, CLOCK_RESET, null, now);
  }

  #headOf(topic: Journal) {
    const hash = this.#positions.cursor(topic).head.slice(0, HEAD_HASH_DIGITS);
    return { topic, count: this.#positions.last(topic).number, hash };
  }

  #fence(): void {
    if (this.#author) this.#author.fenced = true;
    this.#hub.logger.warn(
      { journal: this.#core.journal, partition: this.#owner.partition },
      "another owner has claimed the journal",
    );
    this.close();
    this.#owner.onFenced();
  }
}

function unreadableTail(journal: Journal, partition: number, offset: number): LogError {
  return new LogError(
    `${journal}[${partition}] offset ${offset} is unreadable, and may be a damaged part of the journal. Restore it, ` +
      `or if it is surely junk run: pawl keys void ${journal} ${partition} ${offset}`,
  );
}

// Runs a core again over its journal's recorded inputs, and compares each decision with the one on record.
import type { Keyring } from "../../infra/keys/keyring.ts";
import type { LogRecord } from "../../infra/log/port.ts";
import type { LogPartition } from "../../infra/shell/core.ts";
import { CLOCK_RESET, type Core, type CoreState, fold, rewind, step } from "../../infra/shell/core.ts";
import type { Table } from "../../infra/shell/table.ts";
import type { Cursor } from "../../infra/stream/chain.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import { type CheckedRecord, recordName } from "../../infra/stream/record-checker.ts";
import type { EventId, JournalEntry } from "../../schemas/batches.ts";
import { FORMAT_VERSION } from "../../schemas/batches.ts";
import { messageOf } from "../../schemas/errors.ts";
import type { Journal, Topic } from "../../schemas/topics.ts";
import { difference } from "./difference.ts";
import { GuaranteeCheck } from "./guarantees.ts";
import { Inputs, type UntakenInput } from "./inputs.ts";
import type { StagedTables } from "./memory.ts";
import type { Notes } from "./partition-audit.ts";

export type AnyCore = { [J in Journal]: Core<J, CoreState> }[Journal];

const SPILL_EVERY_ENTRIES = 10_000;
/** A core ignores the cause of an entry that has one of these observations, so such an entry could hide an input. */
const OBSERVED_ALONE = new Set<string | undefined>(["Restarted", "CallEnded", "RecordSetAside"]);

/** The events of one record. */
export type OfferedRecord = Pick<CheckedRecord, "deliveries"> & { cursor: Pick<Cursor, "offset" | "core"> };

export interface ReplayCounts {
  decisions: number;
  notRecomputed: number;
}

/** What the replay of any journal must know of the log's keys. */
export type KeyHistory = Pick<Keyring, "clockResetAt" | "firstFormat">;

/** The replay of one partition of a journal, on this thread or another. */
export interface PartitionReplay {
  readonly journal: Journal;
  /** How many inputs it has been offered. */
  readonly offered: number;
  /** Is given every record of the partition, once that is verified. */
  offer(topic: Topic, reading: CheckedRecord, stored: LogRecord): void;
  /** Is given each of the journal's records again, once its causes were offered or are known to be in a `damaged` topic. */
  check(reading: CheckedRecord, damaged: Topic[]): Promise<void> | void;
  /** Reports inputs that the journal skipped. Call it once every record has been checked. */
  finish(): Promise<ReplayCounts> | ReplayCounts;
}

export class JournalReplay implements PartitionReplay {
  readonly journal: Journal;
  offered = 0;
  readonly #counts = { decisions: 0, notRecomputed: 0 };
  readonly #core: Core<Journal, CoreState>;
  readonly #partition: number;
  readonly #notes: Pick<Notes, "problem">;
  readonly #store: StagedTables;
  /** What a checkpoint needs, besides the core's state. */
  readonly #saved: Table<{ lastAt: number; lowestCore: number; untaken: UntakenInput[] }>;
  readonly #state: CoreState;
  readonly #inputs: Map<Topic, Inputs>;
  readonly #guarantees: GuaranteeCheck;
  readonly #clockWasReset: boolean;
  /** A dishonest service must not escape being recomputed by claiming to be an earlier core. */
  #lowestCore: number;
  #isEarlierCore = false;
  #lastAt = 0;
  #stopped = false;

  constructor(
    core: AnyCore,
    place: LogPartition,
    notes: Pick<Notes, "problem">,
    keyring: KeyHistory,
    tables: StagedTables,
  ) {
    this.journal = core.journal;
    this.#core = core as Core<Journal, CoreState>;
    this.#partition = place.partition;
    this.#notes = notes;
    this.#store = tables;
    this.#state = core.open(this.#store, place);
    this.#guarantees = new GuaranteeCheck(this.#store);
    this.#clockWasReset = keyring.clockResetAt !== undefined;
    this.#lowestCore = keyring.firstFormat === FORMAT_VERSION ? core.version : 0;
    this.#inputs = new Map(core.reads.map((topic) => [topic, new Inputs()]));
    this.#saved = tables.resident("audit.replay");
    const saved = this.#saved.get("");
    if (!saved) return;
    this.#lastAt = saved.lastAt;
    this.#lowestCore = saved.lowestCore;
    for (const input of saved.untaken) this.#inputs.get(input.delivery.topic)?.add(input);
  }

  offer(topic: Topic, { deliveries, cursor }: OfferedRecord): void {
    const inputs = this.#inputs.get(topic);
    if (!inputs) return;
    for (const delivery of deliveries) {
      if (!this.#core.takes(delivery)) continue;
      inputs.add({ delivery, offset: cursor.offset - 1 });
      this.offered++;
    }
  }

  check({ deliveries, cursor }: OfferedRecord, damaged: Topic[]): void {
    if (deliveries.length > 0) this.#begin(cursor);
    for (const delivery of deliveries) {
      if (!delivery.opensEntry) continue;
      const entry = delivery.entry as JournalEntry;
      // The damage has been reported, and what follows from it is no news.
      if (entry.cause && damaged.includes(entry.cause.topic) && !this.#holds(entry.cause)) this.#stop();
      this.#checkEntry(entry, cursor.offset - 1);
    }
  }

  finish(): ReplayCounts {
    const untaken = [...this.#inputs.values()].flatMap((inputs) => inputs.save());
    this.#saved.set("", { lastAt: this.#lastAt, lowestCore: this.#lowestCore, untaken });
    for (const [topic, inputs] of this.#inputs) {
      const ignored = inputs.ignored();
      if (!ignored) continue;
      const where = recordName({ topic, partition: this.#partition }, ignored.offset);
      this.#notes.problem(
        `${where}: ${this.journal} passed over its ${ignored.delivery.event.type}, and took later ones.`,
      );
    }
    return this.#counts;
  }

  #holds({ topic, writer, number }: EventId): boolean {
    const inputs = this.#inputs.get(topic);
    return this.#isEarlierCore
      ? (inputs?.latest(writer) ?? 0) >= number
      : inputs?.next(writer)?.delivery.number === number;
  }

  /** Notes which core decided the record. */
  #begin({ core, offset }: OfferedRecord["cursor"]): void {
    this.#isEarlierCore = core < this.#core.version;
    if (!this.#stopped && core < this.#lowestCore)
      this.#fail(offset - 1, "it names an earlier core than this log has already had");
    this.#lowestCore = Math.max(this.#lowestCore, core);
    if (!this.#stopped && core > this.#core.version)
      this.#fail(offset - 1, "it was decided by a newer release: audit it with that one");
  }

  /** Once a decision differs, the recomputed state can no longer be trusted, so later entries are not checked. */
  #checkEntry(entry: JournalEntry, offset: number): void {
    if (this.#stopped) return;
    try {
      if (entry.timer === CLOCK_RESET && !this.#clockWasReset)
        throw new Error("it resets the clock, and no operator did");
      if (entry.timer !== CLOCK_RESET && entry.at < this.#lastAt)
        throw new Error("its time is before the last entry's");
      if (this.#isEarlierCore) this.#follow(entry);
      else this.#decide(entry);
      this.#lastAt = entry.at;
    } catch (error) {
      return this.#fail(offset, messageOf(error));
    }
    if (++this.#counts.decisions % SPILL_EVERY_ENTRIES === 0) this.#store.stage();
  }

  #stop(): void {
    this.#stopped = true;
    this.#inputs.clear();
  }

  /** This release does not hold the earlier core, so it takes the decision as recorded, and checks only the guarantees. */
  #follow(entry: JournalEntry): void {
    const { cause } = entry;
    // An earlier core may not have read every kind of event that this one does.
    const inputs = cause && this.#inputs.get(cause.topic);
    while (cause && (inputs?.next(cause.writer)?.delivery.number ?? cause.number) < cause.number)
      inputs?.take(cause.writer);
    this.#guarantees.check(entry, cause && this.#take(cause));
    fold(this.#core, this.#state, entry, this.#lastAt);
    this.#counts.notRecomputed++;
  }

  #decide(entry: JournalEntry): void {
    const { at, timer, observed } = entry;
    const { timers } = this.#state;
    if (timer === CLOCK_RESET) rewind(this.#core, this.#state, this.#lastAt, at);
    if (entry.cause && (timer !== null || OBSERVED_ALONE.has(observed?.type)))
      throw new Error("it names a cause, and decides something else");
    if (entry.cause && timers.nextDue() !== undefined)
      throw new Error(`it takes an input before the timer ${timers.nextDue()}, which was due at once`);
    if (timer !== null && timer !== CLOCK_RESET && (timers.get(timer) ?? Number.POSITIVE_INFINITY) > at)
      throw new Error(`its timer, ${timer}, was not due`);
    const cause = entry.cause && this.#take(entry.cause);
    const differs = difference(this.journal, entry, step(this.#core, this.#state, { at, cause, timer, observed }));
    if (differs) throw new Error(differs);
  }

  #take({ topic, writer, number }: EventId): Delivery {
    const inputs = this.#inputs.get(topic);
    const next = inputs?.next(writer);
    if (next && next.delivery.number < number) {
      const where = recordName({ topic, partition: this.#partition }, next.offset);
      throw new Error(`it passes over the ${next.delivery.event.type} at ${where}`);
    }
    if (next?.delivery.number !== number)
      throw new Error(`its cause, event ${number} of ${topic}, is no input of this journal, or was taken before`);
    inputs?.take(writer);
    return next.delivery;
  }

  #fail(offset: number, reason: string): void {
    this.#notes.problem(`${recordName({ topic: this.journal, partition: this.#partition }, offset)}: ${reason}.`);
    this.#stop();
  }
}

// Runs a core again over its journal's recorded inputs, and compares each decision with the one on record.
import { type Core, type CoreState, step } from "../../infra/shell/core.ts";
import { type Store, temporaryStore } from "../../infra/shell/store.ts";
import type { Cursor } from "../../infra/stream/chain.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import { type CheckedRecord, recordName } from "../../infra/stream/record-checker.ts";
import type { EventId, JournalEntry } from "../../schemas/batches.ts";
import { messageOf } from "../../schemas/errors.ts";
import type { Journal, Topic } from "../../schemas/topics.ts";
import { difference } from "./difference.ts";
import { Inputs } from "./inputs.ts";
import type { Notes } from "./partition-audit.ts";

export type AnyCore = { [J in Journal]: Core<J, CoreState> }[Journal];

const SPILL_EVERY_ENTRIES = 10_000;
/** A core ignores the cause of an entry that has one of these observations, so such an entry could hide an input. */
const OBSERVED_ALONE = new Set<string | undefined>(["Restarted", "CallEnded", "RecordSetAside"]);

export class JournalReplay {
  readonly journal: Journal;
  decisions = 0;
  /** How many inputs have been offered that no entry has taken yet. */
  waiting = 0;
  readonly #core: Core<Journal, CoreState>;
  readonly #partition: number;
  readonly #notes: Notes;
  readonly #store: Store;
  readonly #state: CoreState;
  readonly #inputs: Map<Topic, Inputs>;
  #lastAt = 0;
  #stopped = false;

  constructor(core: AnyCore, place: { logId: string; partition: number }, notes: Notes) {
    this.journal = core.journal;
    this.#core = core as Core<Journal, CoreState>;
    this.#partition = place.partition;
    this.#notes = notes;
    this.#store = temporaryStore(core.journal, core.version);
    this.#state = core.open(this.#store, place);
    this.#inputs = new Map(core.reads.map((topic) => [topic, new Inputs()]));
  }

  offer(topic: Topic, { deliveries, cursor }: CheckedRecord): void {
    const inputs = this.#inputs.get(topic);
    if (!inputs) return;
    for (const delivery of deliveries) {
      if (!this.#core.takes(delivery)) continue;
      inputs.add({ delivery, offset: cursor.offset - 1 });
      this.waiting++;
    }
  }

  holds({ topic, writer, number }: EventId): boolean {
    return this.#inputs.get(topic)?.next(writer)?.delivery.number === number;
  }

  /** Checks that this release's core decided the record. Call it before checking the record's entries. */
  begin({ core, offset }: Cursor): void {
    const { version } = this.#core;
    if (this.#stopped || core === version) return;
    this.#fail(
      offset - 1,
      `it was decided by core ${core} and this release has ${version}: audit it with the release that wrote it`,
    );
  }

  /** Once a decision differs, the recomputed state can no longer be trusted, so later entries are not checked. */
  check(entry: JournalEntry, offset: number): void {
    if (this.#stopped) return;
    try {
      this.#decide(entry);
    } catch (error) {
      return this.#fail(offset, messageOf(error));
    }
    if (++this.decisions % SPILL_EVERY_ENTRIES === 0) this.#store.stage();
  }

  /** Reports inputs that the journal skipped. Call it once every entry has been checked. */
  finish(): void {
    for (const [topic, inputs] of this.#inputs) {
      const ignored = inputs.ignored();
      if (!ignored) continue;
      const where = recordName({ topic, partition: this.#partition }, ignored.offset);
      this.#notes.problem(
        `${where}: ${this.journal} passed over its ${ignored.delivery.event.type}, and took later ones.`,
      );
    }
  }

  stop(): void {
    if (this.#stopped) return;
    this.#stopped = true;
    this.#inputs.clear();
    this.#store.close();
  }

  #decide(entry: JournalEntry): void {
    const { at, timer, observed } = entry;
    const { timers } = this.#state;
    if (at < this.#lastAt) throw new Error("its time is before the last entry's");
    this.#lastAt = at;
    if (entry.cause && (timer !== null || OBSERVED_ALONE.has(observed?.type)))
      throw new Error("it names a cause, and decides something else");
    if (entry.cause && timers.nextDue() !== undefined)
      throw new Error(`it takes an input before the timer ${timers.nextDue()}, which was due at once`);
    if (timer !== null && (timers.get(timer) ?? Number.POSITIVE_INFINITY) > at)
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
    this.waiting--;
    return next.delivery;
  }

  #fail(offset: number, reason: string): void {
    this.#notes.problem(`${recordName({ topic: this.journal, partition: this.#partition }, offset)}: ${reason}.`);
    this.stop();
  }
}

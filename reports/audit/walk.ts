// Reads all the topics of one partition number together, each record once, and checks their references to each other.
//
// Services may write while the audit reads, so the topics' ends, which are read one after another, need not agree.
// Each topic is therefore read to its end, and then as much further as is needed to include the cause of every event
// that was read. The result is a consistent cut.
import { Fifo } from "../../infra/async/fifo.ts";
import { HEAD_HASH_DIGITS } from "../../infra/shell/heads.ts";
import type { Table } from "../../infra/shell/table.ts";
import { causeOf } from "../../infra/stream/delivery.ts";
import { type CheckedRecord, recordName } from "../../infra/stream/record-checker.ts";
import type { EventId, Head } from "../../schemas/batches.ts";
import { isJournal, type Topic } from "../../schemas/topics.ts";
import type { StagedTables } from "./memory.ts";
import type { Notes, PartitionAudit } from "./partition-audit.ts";
import type { PartitionReplay } from "./replay.ts";
import type { SnapshotCheck } from "./snapshots.ts";

/** An honest journal never takes an input this far out of order, and a longer search would only fill memory. */
const MAX_INPUTS_SKIPPED = 100_000;
const SPILL_EVERY_RECORDS = 10_000;

interface Track {
  checker: PartitionAudit;
  /** The journal records that have been read but not yet checked. */
  unchecked: Fifo<CheckedRecord>;
  /** The highest event number that an inbox writer says it had seen in this journal. */
  seen: number;
  /** The topic's end, read after every `targetEnd`. A writer may lie about `seen`, so the search for it stops here. */
  limit: number;
}

interface WalkOptions {
  replays?: PartitionReplay[];
  snapshots?: SnapshotCheck[];
  /** Records written after this time are left out, unless an included event has them as its cause. */
  until?: number | undefined;
}

const timeOf = ({ deliveries }: CheckedRecord) => deliveries.at(-1)?.entry.at ?? 0;

export class Walk {
  readonly #replays: PartitionReplay[];
  readonly #notes: Notes;
  readonly #until: number;
  readonly #tracks = new Map<Topic, Track>();
  readonly #snapshots: SnapshotCheck[];
  readonly #store: StagedTables;
  /** The hash that each chain had after each of its records. */
  readonly #links: Table<true>;
  #records = 0;

  constructor(
    audits: Pick<Track, "checker" | "limit">[],
    tables: StagedTables,
    notes: Notes,
    { replays = [], snapshots = [], until = Number.POSITIVE_INFINITY }: WalkOptions = {},
  ) {
    this.#store = tables;
    this.#links = tables.paged("links");
    this.#snapshots = snapshots;
    this.#replays = replays;
    this.#notes = notes;
    this.#until = until;
    for (const { checker, limit } of audits)
      this.#tracks.set(checker.address.topic, { checker, limit, unchecked: new Fifo(), seen: 0 });
  }

  async run(): Promise<void> {
    const tracks = [...this.#tracks.values()];
    const journals = tracks.filter(({ checker }) => isJournal(checker.address.topic));
    const inboxes = tracks.filter((track) => !journals.includes(track));
    do await this.#checkJournals(journals);
    while (await this.#drain(inboxes));
    for (const { checker } of journals) checker.blameSuspects();
  }

  /** Checks records in order of time, so that no journal runs far ahead and fills memory with the others' inputs. */
  async #checkJournals(journals: Track[]): Promise<void> {
    for (;;) {
      let earliest: { track: Track; at: number } | undefined;
      for (const track of journals) {
        if (track.unchecked.length === 0) await this.#advance(track);
        const reading = track.unchecked.peek();
        if (reading && (!earliest || timeOf(reading) < earliest.at)) earliest = { track, at: timeOf(reading) };
      }
      if (!earliest) return;
      await this.#check(earliest.track.checker, earliest.track.unchecked.shift() as CheckedRecord);
    }
  }

  /** Reads the inbox records that no journal has needed. Returns true if the journals must now be read further. */
  async #drain(inboxes: Track[]): Promise<boolean> {
    for (const track of inboxes) while (await this.#advance(track));
    for (const track of this.#tracks.values()) if (await this.#advance(track)) return true;
    return false;
  }

  /** Reads the next record if the cut should include it, even though no entry has named it as a cause. */
  async #advance(track: Track): Promise<boolean> {
    const { checker, seen, limit } = track;
    const { offset, count } = checker.cursor;
    const needed = (count < seen && offset < limit) || checker.suspects().length > 0;
    const reading = needed || offset < checker.goal ? await checker.peek() : undefined;
    if (!reading || (!needed && timeOf(reading) > this.#until)) return false;
    this.#take(track, reading);
    return true;
  }

  /** Reads the next record even if it is past the cut, because another record refers to it. */
  async #pull(track: Track): Promise<boolean> {
    const reading = await track.checker.peek();
    if (reading) this.#take(track, reading);
    return reading !== undefined;
  }

  #take({ checker, unchecked }: Track, peeked: CheckedRecord): void {
    const { stored } = checker;
    const reading = checker.take(peeked);
    const { topic } = checker.address;
    for (const replay of this.#replays) replay.offer(topic, reading, stored);
    for (const snapshot of this.#snapshots) snapshot.offer(topic, reading);
    if (isJournal(topic)) {
      unchecked.push(reading);
      this.#links.set(topic + reading.cursor.head.slice(0, HEAD_HASH_DIGITS), true);
      if (++this.#records % SPILL_EVERY_RECORDS === 0) this.#store.stage();
    }
    for (const { entry } of reading.deliveries) {
      for (const { topic, number } of "after" in entry ? entry.after : []) {
        const track = isJournal(topic) && this.#tracks.get(topic);
        if (track) track.seen = Math.max(track.seen, number);
      }
    }
  }

  async #check(checker: PartitionAudit, reading: CheckedRecord): Promise<void> {
    const where = recordName(checker.address, reading.cursor.offset - 1);
    const replay = this.#replays.find(({ journal }) => journal === checker.address.topic);
    for (const delivery of reading.deliveries) {
      const cause = delivery.opensEntry && causeOf(delivery);
      const track = cause && this.#tracks.get(cause.topic);
      if (track && !track.checker.has(cause)) await this.#findCause(track, cause, where, replay);
    }
    await replay?.check(reading, this.#damagedTopics());
    for (const head of reading.heads ?? []) await this.#checkHead(head, where);
  }

  #damagedTopics(): Topic[] {
    return [...this.#tracks].flatMap(([topic, { checker }]) => (checker.damaged ? topic : []));
  }

  /** Reads the cause's topic until the cause turns up. `witness` names the record that refers to the cause. */
  async #findCause(track: Track, cause: EventId, witness: string, replay: PartitionReplay | undefined): Promise<void> {
    const { checker } = track;
    if (checker.damaged) return;
    const most = (replay?.offered ?? 0) + MAX_INPUTS_SKIPPED;
    while (!checker.has(cause) && (replay?.offered ?? 0) < most && (await this.#pull(track)));
    if (!checker.has(cause)) checker.lost(cause, checker.cursor.offset, `${witness} names as its cause`);
  }

  async #checkHead({ topic, count, hash }: Head, witness: string): Promise<void> {
    const track = this.#tracks.get(topic);
    if (!track || track.checker.damaged) return;
    const { checker } = track;
    const linked = () => hash === "" || this.#links.get(topic + hash) === true;
    // A claim changes the chain's hash but not its count, so the search goes on while the count is equal.
    while (
      (checker.cursor.count < count || (checker.cursor.count === count && !linked())) &&
      (await this.#pull(track))
    );
    if (checker.cursor.count < count) {
      checker.lost({ writer: "", number: count }, checker.cursor.offset, `${witness} had read`);
    } else if (!linked() && !checker.damaged) {
      checker.damaged = true;
      const where = recordName(checker.address, checker.cursor.offset - 1);
      this.#notes.problem(`${where}: the chain up to here was rewritten: it is not the one that ${witness} had read.`);
    }
  }
}

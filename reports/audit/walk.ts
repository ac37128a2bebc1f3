// Reads the topics of one partition together, each record once, and checks what they say of each other.
//
// Topics are written while they are read, so their ends, taken one after another, need not agree. The walk reads each
// up to its goal, and then as much further as it takes to hold every cause of what it has read: a consistent cut.
import { Fifo } from "../../infra/async/fifo.ts";
import { HEAD_HASH_DIGITS } from "../../infra/shell/heads.ts";
import { temporaryStore } from "../../infra/shell/store.ts";
import { placeName, type Reading } from "../../infra/stream/reader.ts";
import type { EventId, Head, JournalEntry } from "../../schemas/batches.ts";
import { isJournal, type Topic } from "../../schemas/topics.ts";
import type { Lane, Notes } from "./lane.ts";
import type { Replay } from "./replay.ts";

/** A cause is never this many inputs out of turn. Seeking further would only fill memory. */
const MAX_INPUTS_SKIPPED = 100_000;
const SPILL_EVERY_RECORDS = 10_000;

interface Track {
  lane: Lane;
  /** Records of a journal that are read and not yet checked. */
  unchecked: Fifo<Reading>;
  /** The last event that an inbox writer says it had seen. That may be false, so it is sought only up to `limit`. */
  seen: number;
  limit: number;
}

export interface Route {
  /** Each with its end as of a moment after all goals were taken. */
  lanes: { lane: Lane; limit: number }[];
  replays: Replay[];
  /** Records written after this time are left out, unless they are causes. */
  until: number;
  notes: Notes;
}

const timeOf = ({ deliveries }: Reading) => deliveries.at(-1)?.entry.at ?? 0;

export class Walk {
  readonly #route: Route;
  readonly #tracks = new Map<Topic, Track>();
  readonly #store = temporaryStore("links", 1);
  /** Every hash that a chain has had. */
  readonly #links = this.#store.paged<true>("links");
  #records = 0;

  constructor(route: Route) {
    this.#route = route;
    for (const { lane, limit } of route.lanes)
      this.#tracks.set(lane.address.topic, { lane, limit, unchecked: new Fifo(), seen: 0 });
  }

  async run(): Promise<void> {
    const tracks = [...this.#tracks.values()];
    const journals = tracks.filter(({ lane }) => isJournal(lane.address.topic));
    const inboxes = tracks.filter((track) => !journals.includes(track));
    try {
      // In order of time, so that no journal runs far ahead and leaves the inputs of the others in memory.
      do await this.#checkJournals(journals);
      while (await this.#drain(inboxes));
      for (const { lane } of journals) lane.blameSuspects();
    } finally {
      this.#store.close();
    }
  }

  async #checkJournals(journals: Track[]): Promise<void> {
    for (;;) {
      let earliest: { track: Track; at: number } | undefined;
      for (const track of journals) {
        if (track.unchecked.length === 0) await this.#advance(track);
        const reading = track.unchecked.peek();
        if (reading && (!earliest || timeOf(reading) < earliest.at)) earliest = { track, at: timeOf(reading) };
      }
      if (!earliest) return;
      await this.#check(earliest.track.lane, earliest.track.unchecked.shift() as Reading);
    }
  }

  /** Reads the inbox records that no journal has asked for. True if the journals must then go further. */
  async #drain(inboxes: Track[]): Promise<boolean> {
    for (const track of inboxes) while (await this.#advance(track));
    for (const track of this.#tracks.values()) if (await this.#advance(track)) return true;
    return false;
  }

  /** Reads the next record if it belongs in the cut on its own account. */
  async #advance(track: Track): Promise<boolean> {
    const { lane, seen, limit } = track;
    const { offset, count } = lane.cursor;
    const needed = (count < seen && offset < limit) || lane.suspects().length > 0;
    const reading = needed || offset < lane.goal ? await lane.peek() : undefined;
    if (!reading || (!needed && timeOf(reading) > this.#route.until)) return false;
    this.#take(track, reading);
    return true;
  }

  async #pull(track: Track): Promise<boolean> {
    const reading = await track.lane.peek();
    if (reading) this.#take(track, reading);
    return reading !== undefined;
  }

  #take({ lane, unchecked }: Track, peeked: Reading): void {
    const reading = lane.take(peeked);
    const { topic } = lane.address;
    for (const replay of this.#route.replays) replay.offer(topic, reading);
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

  async #check(lane: Lane, reading: Reading): Promise<void> {
    const offset = reading.cursor.offset - 1;
    const replay = this.#route.replays.find(({ journal }) => journal === lane.address.topic);
    if (reading.deliveries.length > 0) replay?.begin(reading.cursor);
    for (const { entry, opensEntry } of reading.deliveries) {
      if (!opensEntry) continue;
      const { cause } = entry as JournalEntry;
      const source = cause ? this.#tracks.get(cause.topic) : undefined;
      if (
        cause &&
        source &&
        !source.lane.damaged &&
        !source.lane.has(cause) &&
        !(await this.#seek(source, cause, replay))
      )
        source.lane.lost(cause, source.lane.cursor.offset, `${placeName(lane.address, offset)} names as its cause`);
      if (cause && source?.lane.damaged && !replay?.holds(cause)) replay?.stop();
      replay?.check(entry as JournalEntry, offset);
    }
    for (const head of reading.heads ?? []) await this.#checkHead(head, placeName(lane.address, offset));
  }

  async #seek(track: Track, cause: EventId, replay: Replay | undefined): Promise<boolean> {
    const most = (replay?.waiting ?? 0) + MAX_INPUTS_SKIPPED;
    while (!track.lane.has(cause) && (replay?.waiting ?? 0) < most && (await this.#pull(track)));
    return track.lane.has(cause);
  }

  async #checkHead({ topic, count, hash }: Head, witness: string): Promise<void> {
    const track = this.#tracks.get(topic);
    if (!track || track.lane.damaged) return;
    const { lane } = track;
    const linked = () => hash === "" || this.#links.get(topic + hash) === true;
    // A claim moves the hash and not the count.
    while ((lane.cursor.count < count || (lane.cursor.count === count && !linked())) && (await this.#pull(track)));
    if (lane.cursor.count < count) {
      lane.lost({ writer: "", number: count }, lane.cursor.offset, `${witness} had read`);
    } else if (!linked() && !lane.damaged) {
      lane.damaged = true;
      const where = placeName(lane.address, lane.cursor.offset - 1);
      this.#route.notes.problem(
        `${where}: the chain up to here was rewritten: it is not the one that ${witness} had read.`,
      );
    }
  }
}

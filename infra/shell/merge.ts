// Reads several topics of one partition as one stream. Topics give no order across each other, so an event is held
// until the events that it names as its causes have been taken. Duplicates are dropped.
import type { Topic } from "../../schemas/topics.ts";
import { isJournal } from "../../schemas/topics.ts";
import { Conditions } from "../async/conditions.ts";
import { Fifo } from "../async/fifo.ts";
import { type Delivery, precedents } from "../stream/delivery.ts";
import type { Hub } from "../stream/hub.ts";
import type { Reading } from "../stream/reader.ts";
import type { Cancel } from "../time/clock.ts";
import type { Positions } from "./positions.ts";

export interface Consumer {
  topics: readonly Topic[];
  /** Takes events before they are on disk, where the log allows: see `Listener.onEarly`. */
  early: boolean;
  /** Returns a promise if the event cannot be taken until that resolves. It is then asked again. */
  hold?(delivery: Delivery): Promise<unknown> | undefined;
  onEvent(delivery: Delivery): void;
  /** Follows the events of each durable record. */
  onRecord(topic: Topic, reading: Reading): void;
}

interface Lane {
  topic: Topic;
  queue: Fifo<Delivery | Reading>;
  /** The offset up to which records have been queued. */
  received: number;
}

const isEmpty = ({ queue }: Lane) => queue.length === 0;

const SOON = Promise.resolve();
const MAX_QUEUED = 10_000;
/** How long an event waits for a cause before the log is asked whether that cause exists. */
const PATIENCE_MS = 50;

export class Merge {
  readonly #hub: Hub;
  readonly #partition: number;
  readonly #positions: Positions;
  readonly #consumer: Consumer;
  readonly #signal: AbortSignal;
  readonly #lanes: Lane[];
  readonly #byTopic: Map<Topic, Lane>;
  readonly #conditions = new Conditions();
  #scheduled = false;
  #held = false;
  #stopped: boolean;
  #cancelPatience: Cancel | undefined;
  /** An event whose causes will never come. */
  #excused: Delivery | undefined;

  constructor(hub: Hub, partition: number, positions: Positions, consumer: Consumer, signal: AbortSignal) {
    this.#hub = hub;
    this.#partition = partition;
    this.#positions = positions;
    this.#consumer = consumer;
    this.#signal = signal;
    this.#lanes = consumer.topics.map((topic) => ({
      topic,
      queue: new Fifo(),
      received: positions.cursor(topic).offset,
    }));
    this.#byTopic = new Map(this.#lanes.map((lane) => [lane.topic, lane]));
    this.#stopped = signal.aborted;
    signal.addEventListener("abort", () => {
      this.#stopped = true;
      this.#cancelPatience?.();
    });
  }

  /** Starts reading, and resolves once all that the log now holds has been taken. */
  async start(): Promise<void> {
    await Promise.all(this.#lanes.map((lane) => this.#follow(lane)));
    await this.catchUp();
  }

  async catchUp(): Promise<void> {
    const ends = await this.#ends();
    await this.#conditions.until(() => ends.every(([lane, end]) => this.#positions.cursor(lane.topic).offset >= end));
  }

  #follow(lane: Lane): Promise<void> {
    const enqueue = (items: (Delivery | Reading)[]) => {
      for (const item of items) lane.queue.push(item);
      this.#schedule();
    };
    return this.#hub.feed(lane.topic, this.#partition).follow(this.#positions.cursor(lane.topic), {
      ...(this.#consumer.early && { onEarly: enqueue }),
      onRecord(reading, early) {
        lane.received = reading.cursor.offset;
        enqueue(early ? [reading] : [...reading.deliveries, reading]);
      },
      room: () => this.#conditions.until(() => lane.queue.length < MAX_QUEUED),
      signal: this.#signal,
    });
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    void SOON.then(this.#pumpOrFail);
  }

  readonly #pumpOrFail = (): void => {
    try {
      this.#pump();
    } catch (error) {
      this.#hub.fail(error);
    }
  };

  #pump(): void {
    // One item of each lane in turn, so that a backlog in one topic does not starve the others.
    for (let moved = true; moved; ) {
      moved = false;
      for (const lane of this.#lanes) moved = this.#advance(lane) || moved;
    }
    this.#scheduled = false;
    this.#conditions.check();
    if (this.#held || this.#cancelPatience || this.#stopped || this.#lanes.every(isEmpty)) return;
    this.#cancelPatience = this.#hub.clock.after(PATIENCE_MS, () => this.#excuseOne().catch(this.#hub.fail));
  }

  #advance(lane: Lane): boolean {
    const item = lane.queue.peek();
    if (!item || this.#held || this.#stopped) return false;
    if ("cursor" in item) {
      this.#positions.move(lane.topic, item.cursor);
      this.#consumer.onRecord(lane.topic, item);
    } else if (!this.#positions.has(item)) {
      if ((item !== this.#excused && this.#awaitedLane(item)) || this.#hold(item)) return false;
      this.#positions.take(item);
      this.#consumer.onEvent(item);
    }
    lane.queue.shift();
    return true;
  }

  #hold(delivery: Delivery): boolean {
    const hold = this.#consumer.hold?.(delivery);
    if (!hold) return false;
    this.#held = true;
    hold
      .then(() => {
        this.#held = false;
        this.#schedule();
      })
      .catch(this.#hub.fail);
    return true;
  }

  #awaitedLane(delivery: Delivery): Lane | undefined {
    // The other events of an entry have the causes of its first, which was taken before them.
    if (!delivery.opensEntry) return undefined;
    for (const cause of precedents(delivery)) {
      const lane = this.#byTopic.get(cause.topic);
      if (lane && !this.#positions.has(cause)) return lane;
    }
    return undefined;
  }

  /** After a pump, whatever heads a lane is waiting for a cause. */
  #blocked(): Delivery[] {
    return this.#lanes.flatMap(({ queue }) => (queue.peek() as Delivery | undefined) ?? []);
  }

  /**
   * A true cause was in the log before the event that names it. So once every topic has been read to its present end,
   * an event that still waits named a cause falsely, and is taken without it.
   */
  async #excuseOne(): Promise<void> {
    const waited = this.#blocked();
    if (waited.length > 0) {
      const ends = await this.#ends();
      await this.#conditions.until(
        () =>
          !this.#scheduled && !this.#held && ends.every(([lane, end]) => lane.received >= end || lane.queue.length > 0),
      );
    }
    const blocked = this.#blocked();
    const stuck = this.#scheduled ? [] : blocked.filter((delivery) => waited.includes(delivery));
    const orphan = stuck.find((delivery) => this.#awaitedLane(delivery)?.queue.length === 0);
    // With no orphan, the waits form a circle. Only an inbox writer can have closed it.
    const circle = stuck.length === blocked.length ? stuck.find(({ topic }) => !isJournal(topic)) : undefined;
    this.#excused = orphan ?? circle;
    this.#cancelPatience = undefined;
    this.#schedule();
  }

  #ends(): Promise<[Lane, number][]> {
    const { log } = this.#hub;
    return Promise.all(
      this.#lanes.map(async (lane) => [lane, await log.end(lane.topic, this.#partition)] as [Lane, number]),
    );
  }
}

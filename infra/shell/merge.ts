// Reads several topics of one partition as one stream. Topics give no order across each other, so an event is held
// until the events that it names as its causes have been taken. Duplicates are dropped.
import type { Topic } from "../../schemas/topics.ts";
import { isJournal } from "../../schemas/topics.ts";
import { Conditions } from "../async/conditions.ts";
import { Fifo } from "../async/fifo.ts";
import { type Delivery, precedents } from "../stream/delivery.ts";
import type { Hub } from "../stream/hub.ts";
import type { CheckedRecord } from "../stream/record-checker.ts";
import type { Cancel } from "../time/clock.ts";
import type { Positions } from "./positions.ts";

export interface MergeListener {
  topics: readonly Topic[];
  /** Takes events before they are on disk, where the log allows: see `Listener.onEarly`. */
  early: boolean;
  /** Returns a promise if the event cannot be taken until that resolves. It is then asked again. */
  hold?(delivery: Delivery): Promise<unknown> | undefined;
  onEvent(delivery: Delivery): void;
  /** Follows the events of each durable record. */
  onRecord(topic: Topic, reading: CheckedRecord): void;
}

interface TopicQueue {
  topic: Topic;
  queue: Fifo<Delivery | CheckedRecord>;
  /** The offset up to which records have been queued. */
  received: number;
}

const isEmpty = ({ queue }: TopicQueue) => queue.length === 0;

const SOON = Promise.resolve();
const MAX_QUEUED = 10_000;
/** How long an event waits for a cause before the log is asked whether that cause exists. */
const CAUSE_TIMEOUT_MS = 50;

export class Merge {
  readonly #hub: Hub;
  readonly #partition: number;
  readonly #positions: Positions;
  readonly #listener: MergeListener;
  readonly #signal: AbortSignal;
  readonly #inputs: TopicQueue[];
  readonly #byTopic: Map<Topic, TopicQueue>;
  readonly #conditions = new Conditions();
  #scheduled = false;
  #held = false;
  #stopped: boolean;
  #cancelCauseTimeout: Cancel | undefined;
  /** An event whose causes will never come. */
  #excused: Delivery | undefined;

  constructor(hub: Hub, partition: number, positions: Positions, listener: MergeListener, signal: AbortSignal) {
    this.#hub = hub;
    this.#partition = partition;
    this.#positions = positions;
    this.#listener = listener;
    this.#signal = signal;
    this.#inputs = listener.topics.map((topic) => ({
      topic,
      queue: new Fifo(),
      received: positions.cursor(topic).offset,
    }));
    this.#byTopic = new Map(this.#inputs.map((input) => [input.topic, input]));
    this.#stopped = signal.aborted;
    signal.addEventListener("abort", () => {
      this.#stopped = true;
      this.#cancelCauseTimeout?.();
    });
  }

  /** Starts reading, and resolves once all that the log now holds has been taken. */
  async start(): Promise<void> {
    await Promise.all(this.#inputs.map((input) => this.#follow(input)));
    await this.catchUp();
  }

  async catchUp(): Promise<void> {
    const ends = await this.#ends();
    await this.#conditions.until(() => ends.every(([input, end]) => this.#positions.cursor(input.topic).offset >= end));
  }

  #follow(input: TopicQueue): Promise<void> {
    const enqueue = (items: (Delivery | CheckedRecord)[]) => {
      for (const item of items) input.queue.push(item);
      this.#schedule();
    };
    return this.#hub.feed(input.topic, this.#partition).follow(this.#positions.cursor(input.topic), {
      ...(this.#listener.early && { onEarly: enqueue }),
      onRecord(reading, early) {
        input.received = reading.cursor.offset;
        enqueue(early ? [reading] : [...reading.deliveries, reading]);
      },
      room: () => this.#conditions.until(() => input.queue.length < MAX_QUEUED),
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
    // One item of each input in turn, so that a backlog in one topic does not starve the others.
    for (let moved = true; moved; ) {
      moved = false;
      for (const input of this.#inputs) moved = this.#advance(input) || moved;
    }
    this.#scheduled = false;
    this.#conditions.check();
    if (this.#held || this.#cancelCauseTimeout || this.#stopped || this.#inputs.every(isEmpty)) return;
    this.#cancelCauseTimeout = this.#hub.clock.after(CAUSE_TIMEOUT_MS, () => this.#excuseOne().catch(this.#hub.fail));
  }

  #advance(input: TopicQueue): boolean {
    const item = input.queue.peek();
    if (!item || this.#held || this.#stopped) return false;
    if ("cursor" in item) {
      this.#positions.move(input.topic, item.cursor);
      this.#listener.onRecord(input.topic, item);
    } else if (!this.#positions.has(item)) {
      if ((item !== this.#excused && this.#awaitedInput(item)) || this.#hold(item)) return false;
      this.#positions.take(item);
      this.#listener.onEvent(item);
    }
    input.queue.shift();
    return true;
  }

  #hold(delivery: Delivery): boolean {
    const hold = this.#listener.hold?.(delivery);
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

  #awaitedInput(delivery: Delivery): TopicQueue | undefined {
    // The other events of an entry have the causes of its first, which was taken before them.
    if (!delivery.opensEntry) return undefined;
    for (const cause of precedents(delivery)) {
      const input = this.#byTopic.get(cause.topic);
      if (input && !this.#positions.has(cause)) return input;
    }
    return undefined;
  }

  /** After a pump, whatever heads a input is waiting for a cause. */
  #blocked(): Delivery[] {
    return this.#inputs.flatMap(({ queue }) => (queue.peek() as Delivery | undefined) ?? []);
  }

  /**
   * A true cause was in the log before the event that names it. So once every topic has been read to its present end,
   * an event that still waits named a cause falsely, and is taken without it.
   */
  async #excuseOne(): Promise<void> {
    const waited = this.#blocked();
    if (waited.length > 0) {
      // On an exclusive log, the cause may not be on disk yet, where a topic that is still catching up cannot see it.
      if (this.#hub.log.exclusive) await this.#hub.synced();
      const ends = await this.#ends();
      await this.#conditions.until(
        () =>
          !this.#scheduled &&
          !this.#held &&
          ends.every(([input, end]) => input.received >= end || input.queue.length > 0),
      );
    }
    const blocked = this.#blocked();
    const stuck = this.#scheduled ? [] : blocked.filter((delivery) => waited.includes(delivery));
    const orphan = stuck.find((delivery) => this.#awaitedInput(delivery)?.queue.length === 0);
    // With no orphan, the waits form a circle. Only an inbox writer can have closed it.
    const circle = stuck.length === blocked.length ? stuck.find(({ topic }) => !isJournal(topic)) : undefined;
    this.#excused = orphan ?? circle;
    this.#cancelCauseTimeout = undefined;
    this.#schedule();
  }

  #ends(): Promise<[TopicQueue, number][]> {
    const { log } = this.#hub;
    return Promise.all(
      this.#inputs.map(async (input) => [input, await log.end(input.topic, this.#partition)] as [TopicQueue, number]),
    );
  }
}

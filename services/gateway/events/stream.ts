// One reader's server-sent events. It reads the log itself, no faster than the reader takes them.
import { setMaxListeners } from "node:events";
import { Conditions } from "../../../infra/async/conditions.ts";
import { Merge } from "../../../infra/shell/merge.ts";
import { Positions } from "../../../infra/shell/positions.ts";
import { temporaryStore } from "../../../infra/shell/store.ts";
import type { Cursor } from "../../../infra/stream/chain.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import type { Hub } from "../../../infra/stream/hub.ts";
import type { Cancel } from "../../../infra/time/clock.ts";
import { EVENT_TOPICS, type EventTopic } from "../../../schemas/api/operations.ts";
import type { ApiEvent } from "../../../schemas/api/shapes.ts";
import { eventsUpTo, type Position, writePosition } from "./position.ts";

export interface StreamSource {
  hub: Hub;
  from: Position;
  /** The position of the log's last events. */
  end(): Position;
  cursorBefore(partition: number, topic: EventTopic, number: number): Cursor;
  /** Undefined for an event that the reader does not want. */
  show(delivery: Delivery, partition: number): ApiEvent | undefined;
  stillValid(): Promise<boolean>;
}

/** Past this much unsent text, reading waits. */
const MAX_UNSENT_LENGTH = 256 * 1024;
/** Live events queue in memory meanwhile. A reader that falls this much further behind is dropped, and can resume. */
export const MAX_FALLEN_BEHIND = 20_000;
const CHECK_MS = 250;
const HEARTBEAT_MS = 10_000;
/** A reader that takes nothing for this long is dropped too. */
const STALLED_MS = 60_000;

export class EventStream {
  readonly body: ReadableStream<Uint8Array>;
  readonly #controller = new AbortController();
  /** Aborts once the stream has ended, for any reason. */
  readonly ended: AbortSignal = this.#controller.signal;
  readonly #source: StreamSource;
  readonly #position: Position;
  readonly #conditions = new Conditions();
  #unsent = "";
  #leastLag = Number.POSITIVE_INFINITY;
  #takenAt: number;
  #beatAt: number;
  #cancelCheck: Cancel | undefined;

  constructor(source: StreamSource) {
    this.#source = source;
    this.#position = source.from;
    setMaxListeners(0, this.ended);
    this.#takenAt = this.#beatAt = source.hub.clock.now();
    this.body = new ReadableStream(
      { pull: (output) => this.#pull(output), cancel: () => this.end() },
      { highWaterMark: 0 },
    );
    this.#write("retry: 1000\n");
    for (const [partition, numbers] of this.#position.entries()) this.#follow(partition, numbers);
    this.#check();
  }

  end(): void {
    this.#controller.abort();
    this.#cancelCheck?.();
    this.#unsent = "";
    this.#conditions.check();
  }

  async #pull(output: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    await this.#conditions.until(() => this.#unsent !== "" || this.ended.aborted);
    if (this.ended.aborted) return output.close();
    output.enqueue(Buffer.from(this.#unsent));
    this.#unsent = "";
    this.#takenAt = this.#source.hub.clock.now();
    this.#conditions.check();
  }

  #follow(partition: number, numbers: Position[number]): void {
    const { hub, cursorBefore, show } = this.#source;
    const store = temporaryStore("stream", 1);
    this.ended.addEventListener("abort", () => store.close());
    const positions = new Positions(store);
    for (const topic of EVENT_TOPICS) {
      positions.move(topic, cursorBefore(partition, topic, numbers[topic]));
      positions.take({ topic, writer: "", number: numbers[topic] });
    }
    const hasRoom = () => this.#unsent.length < MAX_UNSENT_LENGTH;
    const consumer = {
      topics: EVENT_TOPICS,
      early: false,
      hold: () => (hasRoom() ? undefined : this.#conditions.until(hasRoom)),
      onEvent: (delivery: Delivery) => {
        numbers[delivery.topic as EventTopic] = delivery.number;
        const event = show(delivery, partition);
        if (event) this.#write(`data: ${JSON.stringify(event)}\n`);
      },
      onRecord() {},
    };
    new Merge(hub, partition, positions, consumer, this.ended).start().catch((error) => {
      if (!this.ended.aborted) hub.logger.warn({ err: error }, "a stream of events failed");
      this.end();
    });
  }

  /** Every message carries the position, so that a reader who filters most events out still moves on. */
  #write(fields: string): void {
    this.#unsent += `id: ${writePosition(this.#position)}\n${fields}\n`;
    this.#conditions.check();
  }

  #check(): void {
    const { hub, end, stillValid } = this.#source;
    const now = hub.clock.now();
    const lag = eventsUpTo(end()) - eventsUpTo(this.#position);
    this.#leastLag = Math.min(this.#leastLag, lag);
    if (lag > this.#leastLag + MAX_FALLEN_BEHIND || now - this.#takenAt > STALLED_MS) return this.end();
    if (now - this.#beatAt >= HEARTBEAT_MS) {
      this.#beatAt = now;
      this.#write("");
      stillValid().then((valid) => valid || this.end(), hub.fail);
    }
    this.#cancelCheck = hub.clock.after(CHECK_MS, () => this.#check());
  }
}

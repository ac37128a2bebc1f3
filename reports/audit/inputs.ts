// The inputs from one topic that a journal has yet to take.
import { Fifo } from "../../infra/async/fifo.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";

export interface Waiting {
  delivery: Delivery;
  offset: number;
}

/** On the embedded log, the owner's events overtake a guest's for a moment. They never do for this long. */
const MAX_OVERTAKEN_MS = 60_000;

export class Inputs {
  /** By writer, since the events of different writers may be taken in another order than they were stored. */
  readonly #waiting = new Map<string, Fifo<Waiting>>();
  #lastTaken: Waiting | undefined;

  add(waiting: Waiting): void {
    const queue = this.#waiting.get(waiting.delivery.writer) ?? new Fifo();
    this.#waiting.set(waiting.delivery.writer, queue);
    queue.push(waiting);
  }

  /** An honest entry that names this writer names exactly this input. */
  next(writer: string): Waiting | undefined {
    return this.#waiting.get(writer)?.peek();
  }

  take(writer: string): void {
    const queue = this.#waiting.get(writer);
    this.#lastTaken = queue?.shift();
    if (queue?.length === 0) this.#waiting.delete(writer);
  }

  /** An input that was never taken, though another was that came long after it. */
  ignored(): Waiting | undefined {
    const last = this.#lastTaken;
    const longBefore = ({ offset, delivery }: Waiting) =>
      last && offset < last.offset && delivery.entry.at + MAX_OVERTAKEN_MS < last.delivery.entry.at;
    return [...this.#waiting.values()].flatMap((queue) => queue.peek() ?? []).find(longBefore);
  }
}

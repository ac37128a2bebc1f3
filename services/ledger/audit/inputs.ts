// Finds each entry's cause in the topic that it came from, and notices any input that the journal passed over.
import { Fifo } from "../../../infra/fifo.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import type { Reading } from "../../../infra/stream/reader.ts";
import type { EventId } from "../../../schemas/batches.ts";

export class Inputs {
  readonly #readings: AsyncGenerator<Reading, void>;
  readonly #takes: (delivery: Delivery) => boolean;
  /** By writer, since the events of different writers may be taken in another order than they were stored. */
  readonly #waiting = new Map<string, Fifo<Delivery>>();
  readonly #read = new Map<string, number>();

  constructor(readings: AsyncGenerator<Reading, void>, takes: (delivery: Delivery) => boolean) {
    this.#readings = readings;
    this.#takes = takes;
  }

  /** The next input of that writer. An honest entry names exactly this one. */
  async next({ writer }: EventId): Promise<Delivery | undefined> {
    while (!this.#waiting.get(writer)?.length) {
      const { value: reading } = await this.#readings.next();
      if (!reading) return undefined;
      for (const delivery of reading.deliveries) this.#add(delivery);
    }
    return this.#waiting.get(writer)?.shift();
  }

  #add(delivery: Delivery): void {
    const { writer, number } = delivery;
    if (number <= (this.#read.get(writer) ?? 0)) return;
    this.#read.set(writer, number);
    if (!this.#takes(delivery)) return;
    const queue = this.#waiting.get(writer) ?? new Fifo();
    this.#waiting.set(writer, queue);
    queue.push(delivery);
  }
}

// A log that can only be read and never grows. It shows a bundle, or the first part of a live log.
import type { Log, StoredRecord } from "../../infra/log/port.ts";
import { LogError } from "../../schemas/errors.ts";
import type { Topic } from "../../schemas/topics.ts";
import { type Extent, samePlace } from "../audit/partitions.ts";

/** The part of `log` that is within `cut`. Closing the result also closes `log`. */
export function frozen(log: Pick<Log, "location" | "read" | "close">, cut: Extent[]): Log {
  const { location } = log;
  const endOf = (topic: Topic, partition: number) =>
    cut.find((place) => samePlace(place, { topic, partition }))?.end ?? 0;
  const refuse = () => Promise.reject(new LogError(`${location} is open only for reading.`));

  async function read(topic: Topic, partition: number, from: number): Promise<StoredRecord[]> {
    const end = endOf(topic, partition);
    return from < end ? (await log.read(topic, partition, from)).slice(0, end - from) : [];
  }

  async function wait(topic: Topic, partition: number, from: number, signal: AbortSignal): Promise<StoredRecord[]> {
    const page = await read(topic, partition, from);
    if (page.length > 0 || signal.aborted) return page;
    return new Promise((resolve) => signal.addEventListener("abort", () => resolve([]), { once: true }));
  }

  return {
    location,
    exclusive: false,
    create: refuse,
    append: refuse,
    lease: refuse,
    read,
    wait,
    end: async (topic, partition) => endOf(topic, partition),
    close: () => log.close(),
  };
}

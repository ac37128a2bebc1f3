// What a finished run left in the log.
import { createHash } from "node:crypto";
import type { MemoryStorage } from "../../infra/log/memory.ts";
import { START } from "../../infra/stream/chain.ts";
import type { Hub } from "../../infra/stream/hub.ts";
import { type CheckedRecord, RecordChecker } from "../../infra/stream/record-checker.ts";
import type { Events } from "../../schemas/batches.ts";
import { partitionsOf, TOPICS, type Topic } from "../../schemas/topics.ts";

export function placesOf({ partitions }: MemoryStorage): [Topic, number][] {
  if (partitions === 0) return [];
  return TOPICS.flatMap((topic) =>
    Array.from({ length: partitionsOf(topic, partitions) }, (_, partition): [Topic, number] => [topic, partition]),
  );
}

/** Of every byte in the log. */
export function digestOf(storage: MemoryStorage): string {
  const hash = createHash("sha256");
  for (const place of placesOf(storage)) {
    for (const { seal, body } of storage.records(...place)) hash.update(seal).update(body);
  }
  return hash.digest("hex");
}

export class History {
  readonly #hub: Hub;
  readonly #storage: MemoryStorage;
  readonly #readings = new Map<string, CheckedRecord[]>();

  constructor(hub: Hub, storage: MemoryStorage) {
    this.#hub = hub;
    this.#storage = storage;
  }

  /** The events of the records before offset `end`. */
  events<T extends Topic>(topic: T, partition: number, end?: number): Events[T][] {
    const readings = this.readings(topic, partition).slice(0, end);
    return readings.flatMap(({ deliveries }) => deliveries.map(({ event }) => event as Events[T]));
  }

  readings(topic: Topic, partition: number): CheckedRecord[] {
    const readings = this.#readings.get(topic + partition) ?? [];
    this.#readings.set(topic + partition, readings);
    const reader = new RecordChecker(this.#hub.address(topic, partition), this.#hub.keyring);
    for (const record of this.#storage.records(topic, partition).slice(readings.length)) {
      readings.push(reader.read(readings.at(-1)?.cursor ?? START, record));
    }
    return readings;
  }
}

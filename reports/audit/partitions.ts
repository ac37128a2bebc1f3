// Lists the partitions of a log in the order that heads and bundles use, and reads ranges of their records.
import type { Log, StoredRecord } from "../../infra/log/port.ts";
import { recordName } from "../../infra/stream/record-checker.ts";
import { LogError } from "../../schemas/errors.ts";
import { partitionsOf, TOPICS, type Topic } from "../../schemas/topics.ts";

export interface TopicPartition {
  topic: Topic;
  partition: number;
}

/** The first `end` records of a partition. A cut of a log is one such range for each partition. */
export interface Extent extends TopicPartition {
  end: number;
}

export function placesOf(partitions: number): TopicPartition[] {
  return TOPICS.flatMap((topic) =>
    Array.from({ length: partitionsOf(topic, partitions) }, (_, partition) => ({ topic, partition })),
  );
}

export const samePlace = (a: TopicPartition, b: TopicPartition) => a.topic === b.topic && a.partition === b.partition;

export const recordsIn = (cut: Extent[]) => cut.reduce((records, { end }) => records + end, 0);

export const partitionCountOf = (cut: Extent[]) => Math.max(...cut.map(({ partition }) => partition)) + 1;

/** Yields the stored records from `from` to the range's end, without verifying them. */
export async function* pagesOf(log: Log, place: Extent, from = 0): AsyncGenerator<StoredRecord[], void> {
  for (let offset = from; offset < place.end; ) {
    const page = (await log.read(place.topic, place.partition, offset)).slice(0, place.end - offset);
    if (page.length === 0) throw new LogError(`${recordName(place, offset)}: the record is gone from ${log.location}.`);
    yield page;
    offset += page.length;
  }
}

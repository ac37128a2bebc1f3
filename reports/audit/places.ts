// Every partition of every topic, in the one order that heads and bundles use.
import type { Log, StoredRecord } from "../../infra/log/port.ts";
import { placeName } from "../../infra/stream/reader.ts";
import { LogError } from "../../schemas/errors.ts";
import { partitionsOf, TOPICS, type Topic } from "../../schemas/topics.ts";

export interface Place {
  topic: Topic;
  partition: number;
}

/** A place, and how many of its records count. */
export interface Extent extends Place {
  end: number;
}

export function placesOf(partitions: number): Place[] {
  return TOPICS.flatMap((topic) =>
    Array.from({ length: partitionsOf(topic, partitions) }, (_, partition) => ({ topic, partition })),
  );
}

export const samePlace = (a: Place, b: Place) => a.topic === b.topic && a.partition === b.partition;

export const recordsIn = (cut: Extent[]) => cut.reduce((records, { end }) => records + end, 0);

/** The records from `from` to the extent's end, as they are stored. */
export async function* pagesOf(log: Log, place: Extent, from = 0): AsyncGenerator<StoredRecord[], void> {
  for (let offset = from; offset < place.end; ) {
    const page = (await log.read(place.topic, place.partition, offset)).slice(0, place.end - offset);
    if (page.length === 0) throw new LogError(`${placeName(place, offset)}: the record is gone from ${log.location}.`);
    yield page;
    offset += page.length;
  }
}

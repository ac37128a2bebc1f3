// Reads one partition of one topic from its start, trusting no cache.
import { type Cursor, START } from "../../../infra/stream/chain.ts";
import type { Hub } from "../../../infra/stream/hub.ts";
import { Reader, type Reading } from "../../../infra/stream/reader.ts";
import type { Topic } from "../../../schemas/topics.ts";

/** Throws a LogError where the chain is broken. */
export async function* scan(
  hub: Hub,
  topic: Topic,
  partition: number,
  end = Number.POSITIVE_INFINITY,
): AsyncGenerator<Reading, void> {
  const reader = new Reader(hub.address(topic, partition), hub.keyring);
  for (let cursor: Cursor = START; cursor.offset < end; ) {
    const page = await hub.log.read(topic, partition, cursor.offset);
    if (page.length === 0) return;
    await reader.prepare(page);
    for (const record of page.filter(({ offset }) => offset < end)) {
      const reading = reader.read(cursor, record);
      cursor = reading.cursor;
      yield reading;
    }
  }
}

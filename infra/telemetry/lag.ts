// How far this process's readers are behind the log. The log is asked only when a probe or a scrape wants to know.
import type { Topic } from "../../schemas/topics.ts";
import type { Hub } from "../stream/hub.ts";
import { withTimeout } from "../time/clock.ts";

export interface Lag {
  reader: string;
  topic: Topic;
  partition: number;
  records: number;
}

/** A log that takes longer to say where it ends counts as out of reach. */
const ANSWER_WITHIN_MS = 2_000;

/** The function that it returns resolves with undefined while the log is out of reach. */
export function lagMeter(hub: Hub): () => Promise<Lag[] | undefined> {
  // A question to a broker that is down is retried for a minute, so callers share one, and none pile up.
  let asking: Promise<Lag[]> | undefined;
  return () => {
    asking ??= measure(hub).finally(() => {
      asking = undefined;
    });
    return withTimeout(hub.clock, ANSWER_WITHIN_MS, () => asking).catch(() => undefined);
  };
}

async function measure({ log, progress }: Hub): Promise<Lag[]> {
  const ends = new Map<string, Promise<number>>();
  function endOf(topic: Topic, partition: number): Promise<number> {
    const end = ends.get(`${topic}/${partition}`) ?? log.end(topic, partition);
    ends.set(`${topic}/${partition}`, end);
    return end;
  }
  const lags = progress.readers.flatMap(({ name, partition, topics, positions }) =>
    topics.map(async (topic) => {
      const end = await endOf(topic, partition);
      return { reader: name, topic, partition, records: Math.max(0, end - positions.cursor(topic).offset) };
    }),
  );
  // A copy that stands by has no reader, and must still be able to reach the log.
  const [measured] = await Promise.all([Promise.all(lags), endOf("keys", 0)]);
  // Two parts of a process may each follow a cache of the same name. The one that is further behind counts.
  measured.sort((a, b) => a.records - b.records);
  return [...new Map(measured.map((lag) => [`${lag.reader}/${lag.topic}/${lag.partition}`, lag])).values()];
}

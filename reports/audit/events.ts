// Reads the verified events of one partition in order, for reports that need the history but not a full audit.
import type { Delivery } from "../../infra/stream/delivery.ts";
import { LogError } from "../../schemas/errors.ts";
import type { Topic } from "../../schemas/topics.ts";
import { Lane } from "./lane.ts";
import type { Source } from "./pages.ts";

/** Yields the events of one record at a time, up to the present end. Throws a LogError if the topic is damaged. */
export async function* eventsOf<T extends Topic>(
  source: Source,
  topic: T,
  partition: number,
): AsyncGenerator<Delivery<T>[], void> {
  const problem = (text: string) => {
    throw new LogError(`${text} Run pawl audit.`);
  };
  const lane = new Lane(source, { topic, partition }, [], { problem, setAside() {}, progress() {} });
  lane.goal = await source.log.end(topic, partition);
  while (lane.cursor.offset < lane.goal) {
    const reading = await lane.peek();
    if (!reading) return;
    yield lane.take(reading).deliveries as Delivery<T>[];
  }
}

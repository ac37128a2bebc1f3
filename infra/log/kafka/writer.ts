// Appends a record by sending it once. A second send could store it twice, so doubt goes back to the caller.
import { LogError, messageOf } from "../../../schemas/errors.ts";
import type { Topic } from "../../../schemas/topics.ts";
import { type LogRecord, MAX_RECORD_BYTES } from "../port.ts";
import { type Cluster, REQUEST_TIMEOUT_MS } from "./cluster.ts";
import { errorType } from "./protocol.ts";
import type { SchemaIds } from "./registry.ts";
import { toKafkaRecord } from "./wire.ts";

const ALL_IN_SYNC_REPLICAS = -1;
/** Shorter than the request's time-out, so that the broker can say what went wrong. */
const REPLICATION_TIMEOUT_MS = 8_000;
const FIND_LEADER_PATIENCE_MS = 15_000;

export async function append(
  cluster: Cluster,
  schemaIds: SchemaIds,
  topic: Topic,
  partition: number,
  record: LogRecord,
): Promise<number> {
  const name = cluster.nameOf(topic);
  const goal = `append to ${name}/${partition}`;
  const bytes = record.seal.length + record.body.length;
  if (bytes > MAX_RECORD_BYTES) {
    throw new LogError(`Cannot ${goal}: a record of ${bytes} bytes is over the limit of ${MAX_RECORD_BYTES}.`);
  }
  const messages = [toKafkaRecord(record, await schemaIds.of(topic))];
  const topicData = [{ topic: name, partitions: [{ partition, messages }] }];

  return cluster.retry(goal, FIND_LEADER_PATIENCE_MS, async () => {
    let sent = false;
    try {
      const { topics } = await cluster.toLeader(topic, partition, REQUEST_TIMEOUT_MS, (requests) => {
        sent = true;
        return requests.produce({ acks: ALL_IN_SYNC_REPLICAS, timeout: REPLICATION_TIMEOUT_MS, topicData });
      });
      const offset = Number(topics[0]?.partitions[0]?.baseOffset);
      if (offset >= 0) return offset;
      throw new Error("the leader gave no offset");
    } catch (error) {
      if (!sent) throw error;
      const refused = errorType(error) === "TOPIC_AUTHORIZATION_FAILED";
      const message = refused
        ? `This Kafka user is not authorized to ${goal}.`
        : `An ${goal} may or may not have landed: ${messageOf(error)}`;
      throw new LogError(message, { cause: error });
    }
  });
}

// Appends a record by sending it once. A second send could store it twice, so doubt goes back to the caller.
import { LogError, messageOf } from "../../../schemas/errors.ts";
import type { Topic } from "../../../schemas/topics.ts";
import { type LogRecord, MAX_RECORD_BYTES } from "../port.ts";
import type { Cluster } from "./cluster.ts";
import { KafkaPartition } from "./partition.ts";
import { errorType } from "./protocol.ts";
import { encodeBatch } from "./record-batch.ts";

const FIND_LEADER_PATIENCE_MS = 15_000;

export async function append(
  cluster: Cluster,
  schemaId: () => Promise<number>,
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
  const batch = encodeBatch(record, await schemaId());

  return cluster.retry(goal, FIND_LEADER_PATIENCE_MS, async () => {
    let sent = false;
    try {
      return await new KafkaPartition(cluster, name, partition).append(batch, () => {
        sent = true;
      });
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

// The log on Kafka: a topic for each of Pawl's, and a Kafka record for each log record.
import { messageOf } from "../../../schemas/errors.ts";
import { partitionsOf, TOPICS, type Topic } from "../../../schemas/topics.ts";
import type { Log } from "../port.ts";
import { Cluster } from "./cluster.ts";
import { GroupLease } from "./lease.ts";
import { GroupOffsets } from "./offsets.ts";
import type { KafkaLogOptions } from "./options.ts";
import { KafkaReader } from "./reader.ts";
import { RegistryOutage, SchemaIds } from "./registry.ts";
import { createSnapshotsTopic, kafkaSnapshots } from "./snapshots.ts";
import { ensureTopics } from "./topics.ts";
import { append } from "./writer.ts";

export type { KafkaLogOptions } from "./options.ts";

/** Connects, and creates nothing. Until `create` has run somewhere, reading throws an InputError. */
export async function openKafkaLog(options: KafkaLogOptions): Promise<Log> {
  const cluster = await Cluster.connect(options);
  const reader = new KafkaReader(cluster);
  const schemaIds = new SchemaIds(options, cluster.closed);
  const leases = new Map<GroupLease, string>();
  const schemaIdOf = (topic: Topic) => schemaIds.of(cluster.nameOf(topic), options.schemas[topic]);

  return {
    location: cluster.location,
    exclusive: false,
    snapshots: kafkaSnapshots(cluster),

    async create(wanted) {
      const partitions = await ensureTopics(cluster, wanted);
      // A new partition is listed before its leader takes requests, and an append is never sent twice.
      const endsOf = (topic: Topic) =>
        Array.from({ length: partitionsOf(topic, partitions) }, (_, partition) => reader.end(topic, partition));
      await Promise.all([
        createSnapshotsTopic(cluster, partitions).catch((error) => cluster.logger.warn(messageOf(error))),
        ...TOPICS.flatMap(endsOf),
      ]);
      const isInUse = (await reader.end("keys", 0)) > 0;
      try {
        // A registry may fail registrations that come at the same moment, so a new log's take turns.
        if (isInUse) await Promise.all(TOPICS.map(schemaIdOf));
        else for (const topic of TOPICS) await schemaIdOf(topic);
      } catch (error) {
        // For a log that is already in use, this is an outage and no mistake: its writers keep trying.
        if (!(error instanceof RegistryOutage) || !isInUse) throw error;
        cluster.logger.warn(`${error.message} (writes wait until it is back)`);
      }
      return partitions;
    },

    async append(topic, partition, { seal, body }) {
      const offset = await append(cluster, () => schemaIdOf(topic), topic, partition, { seal, body });
      reader.acknowledged(topic, partition, { offset, seal, body });
      return offset;
    },

    read: (topic, partition, from) => reader.read(topic, partition, from),
    wait: (topic, partition, from, signal) => reader.wait(topic, partition, from, signal),
    end: (topic, partition) => reader.end(topic, partition),

    async lease(role, onChange, warm) {
      const lease = new GroupLease(cluster, role, cluster.nameOf("missions"), onChange, warm);
      leases.set(lease, role);
      const release = async () => {
        await lease.release();
        leases.delete(lease);
      };
      try {
        await lease.start(options.openStore);
      } catch (error) {
        await release();
        throw error;
      }
      return { renew: () => lease.renew(), release };
    },

    reportOffsets(role, partition, places) {
      const [lease] = [...leases].find(([, held]) => held === role) ?? [];
      const named = places.map(({ topic, offset }) => ({ topic: cluster.nameOf(topic), offset }));
      return new GroupOffsets(cluster, role).commitOnce(partition, named, lease?.membership);
    },

    async close() {
      await Promise.all([...leases.keys()].map((lease) => lease.release()));
      cluster.close();
    },
  };
}

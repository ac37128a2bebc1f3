// Creates the topics that are missing, and refuses existing ones that are unfit to hold a log.
import kafkajs from "kafkajs";
import { InputError, LogError } from "../../../schemas/errors.ts";
import { partitionsOf, TOPICS, type Topic } from "../../../schemas/topics.ts";
import { Cluster, OUTAGE_PATIENCE_MS } from "./cluster.ts";
import type { ClusterOptions } from "./options.ts";
import { errorType, type Metadata } from "./protocol.ts";
import { replicasForNewLog, USUAL_REPLICAS } from "./replicas.ts";
import { portableSettings, type Settings, settingsFor, unsafeSettings } from "./settings.ts";

const CREATE_TIMEOUT_MS = 8_000;
const SCOPED_TOPICS = TOPICS.filter((topic) => partitionsOf(topic, 2) === 2);

/** Returns the partition count in force: that of the topics which exist, or else `wanted`. */
export async function ensureTopics(cluster: Cluster, wanted: number): Promise<number> {
  if (!Number.isInteger(wanted) || wanted < 1) {
    throw new InputError(`A log needs a whole number of partitions, at least 1, not ${wanted}.`);
  }
  return cluster.retry(`set up the topics of ${cluster.location}`, OUTAGE_PATIENCE_MS, async () => {
    let metadata = await cluster.refresh();
    // One topic goes first and settles the count, in case processes that start together want different ones.
    if (countInForce(cluster, metadata) === undefined) metadata = await create(cluster, metadata, ["missions"], wanted);
    const partitions = countInForce(cluster, metadata);
    if (partitions === undefined) throw new Error("the new topics are not listed yet");
    await checkExisting(cluster, metadata, partitions);

    const missing = TOPICS.filter((topic) => !findTopic(cluster, metadata, topic));
    if (missing.length === 0) return partitions;
    const created = await create(cluster, metadata, missing, partitions);
    if (TOPICS.some((topic) => !findTopic(cluster, created, topic)))
      throw new Error("the new topics are not listed yet");
    await checkExisting(cluster, created, partitions);
    return partitions;
  });
}

/**
 * Creates a topic beside the log unless it exists, with as many replicas as the log has. Its settings are not checked,
 * since the log does not depend on it. Returns its partition count.
 */
export function ensureSideTopic(cluster: Cluster, name: string, partitions: number, retentionMs = -1): Promise<number> {
  return cluster.retry(`create the topic ${name}`, OUTAGE_PATIENCE_MS, async () => {
    if (!cluster.find(await cluster.describe([name]), name)) {
      const replicas = await replicasOf(cluster, await cluster.refresh());
      // kafkajs unpacks a batch to any size. Here the broker does so first, and holds it to the limit of a record.
      const own = { "retention.ms": String(retentionMs), "compression.type": "uncompressed" };
      const settings = { ...settingsFor(replicas), ...own };
      await createTopics(cluster, [{ topic: name, numPartitions: partitions }], replicas, settings);
    }
    const found = cluster.find(await cluster.describe([name]), name);
    if (!found) throw new Error("the new topic is not listed yet");
    return found.partitionMetadata.length;
  });
}

/** The check of `ensureTopics`, for a process that must create nothing. */
export async function checkTopics(options: ClusterOptions): Promise<void> {
  const cluster = await Cluster.connect(options);
  try {
    await cluster.retry(`check the topics of ${cluster.location}`, OUTAGE_PATIENCE_MS, async () => {
      const metadata = await cluster.refresh();
      const partitions = countInForce(cluster, metadata);
      if (partitions !== undefined) await checkExisting(cluster, metadata, partitions);
    });
  } finally {
    cluster.close();
  }
}

function countInForce(cluster: Cluster, metadata: Metadata): number | undefined {
  return firstScoped(cluster, metadata)?.length;
}

function findTopic(cluster: Cluster, metadata: Metadata, topic: Topic) {
  return cluster.find(metadata, cluster.nameOf(topic));
}

/** The partitions of the first topic that exists, of those that are partitioned by scope. */
function firstScoped(cluster: Cluster, metadata: Metadata) {
  return SCOPED_TOPICS.map((topic) => findTopic(cluster, metadata, topic)).find(Boolean)?.partitionMetadata;
}

async function replicasOf(cluster: Cluster, metadata: Metadata): Promise<number> {
  return firstScoped(cluster, metadata)?.[0]?.replicas.length ?? replicasForNewLog(cluster, metadata);
}

async function create(cluster: Cluster, metadata: Metadata, missing: Topic[], partitions: number): Promise<Metadata> {
  const replicas = await replicasOf(cluster, metadata);
  const topics = missing.map((topic) => ({
    topic: cluster.nameOf(topic),
    numPartitions: partitionsOf(topic, partitions),
  }));
  await createTopics(cluster, topics, replicas, settingsFor(replicas));
  return cluster.refresh();
}

async function createTopics(
  cluster: Cluster,
  layouts: { topic: string; numPartitions: number }[],
  replicationFactor: number,
  settings: Settings,
): Promise<void> {
  /** Resolves with what went wrong, if anything did. */
  async function askWith(chosen: Settings): Promise<unknown> {
    const configEntries = Object.entries(chosen).map(([name, value]) => ({ name, value }));
    const topics = layouts.map((layout) => ({ ...layout, replicationFactor, configEntries }));
    try {
      await cluster.toController((requests) => requests.createTopics({ topics, timeout: CREATE_TIMEOUT_MS }));
      return undefined;
    } catch (error) {
      const causes =
        error instanceof Error && "errors" in error && Array.isArray(error.errors) ? error.errors : [error];
      return causes.find((cause) => errorType(cause) !== "TOPIC_ALREADY_EXISTS");
    }
  }

  let failure = await askWith(settings);
  if (["POLICY_VIOLATION", "INVALID_CONFIG"].includes(errorType(failure) ?? ""))
    failure = await askWith(portableSettings(settings, cluster.options.acceptSettings ?? []));
  if (failure) throw failure;
}

async function checkExisting(cluster: Cluster, metadata: Metadata, partitions: number): Promise<void> {
  const existing = TOPICS.flatMap((topic) => {
    const found = findTopic(cluster, metadata, topic);
    return found ? [{ name: found.topic, layout: found.partitionMetadata, due: partitionsOf(topic, partitions) }] : [];
  });
  const resources = existing.map(({ name }) => ({ type: kafkajs.ConfigResourceTypes.TOPIC, name, configNames: [] }));
  const described = await cluster.toAnyBroker((requests) => requests.describeConfigs({ resources }));

  const dueReplicas = cluster.options.replicas ?? Math.min(USUAL_REPLICAS, metadata.brokers.length);
  const faults = existing.flatMap(({ name, layout, due }) => {
    const entries = described.resources.find(({ resourceName }) => resourceName === name)?.configEntries ?? [];
    const settings = Object.fromEntries(entries.map(({ configName, configValue }) => [configName, configValue]));
    const replicas = Math.min(...layout.map((partition) => partition.replicas.length));
    const found = unsafeSettings(settings, replicas, cluster.options.acceptSettings);
    if (replicas < dueReplicas)
      found.push(
        `its replication factor is ${replicas} and must be ${dueReplicas}. Reassign its partitions, or give --replicas ${replicas}`,
      );
    if (layout.length !== due) found.push(`it has ${layout.length} partitions and must have ${due}`);
    return found.map((fault) => `\n  ${name}: ${fault}`);
  });
  if (faults.length > 0) throw new LogError(`These topics cannot hold a Pawl log safely:${faults.join("")}`);
}

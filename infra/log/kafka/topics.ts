// Creates the topics that are missing, and refuses existing ones that are unfit to hold a log.
import kafkajs from "kafkajs";
import { InputError, LogError } from "../../../schemas/errors.ts";
import { partitionsOf, TOPICS, type Topic } from "../../../schemas/topics.ts";
import { Cluster, OUTAGE_PATIENCE_MS } from "./cluster.ts";
import type { ClusterOptions } from "./options.ts";
import { errorType, type Metadata } from "./protocol.ts";
import { settingsFor, unsafeSettings } from "./settings.ts";

const MAX_REPLICAS = 3;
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

    const missing = TOPICS.filter((topic) => !cluster.find(metadata, topic));
    if (missing.length === 0) return partitions;
    const created = await create(cluster, metadata, missing, partitions);
    if (TOPICS.some((topic) => !cluster.find(created, topic))) throw new Error("the new topics are not listed yet");
    await checkExisting(cluster, created, partitions);
    return partitions;
  });
}

/** The same check, for a process that must create nothing. */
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
  return SCOPED_TOPICS.map((topic) => cluster.find(metadata, topic)).find(Boolean)?.partitionMetadata.length;
}

async function create(cluster: Cluster, metadata: Metadata, missing: Topic[], partitions: number): Promise<Metadata> {
  const replicas = Math.min(MAX_REPLICAS, metadata.brokers.length);
  const topics = missing.map((topic) => ({
    topic: cluster.nameOf(topic),
    numPartitions: partitionsOf(topic, partitions),
    replicationFactor: replicas,
    configEntries: Object.entries(settingsFor(replicas)).map(([name, value]) => ({ name, value })),
  }));
  try {
    await cluster.toController((requests) => requests.createTopics({ topics, timeout: CREATE_TIMEOUT_MS }));
  } catch (error) {
    const causes = error instanceof Error && "errors" in error && Array.isArray(error.errors) ? error.errors : [error];
    const failure: unknown = causes.find((cause) => errorType(cause) !== "TOPIC_ALREADY_EXISTS");
    if (failure) throw failure;
  }
  return cluster.refresh();
}

async function checkExisting(cluster: Cluster, metadata: Metadata, partitions: number): Promise<void> {
  const existing = TOPICS.flatMap((topic) => {
    const found = cluster.find(metadata, topic);
    return found ? [{ name: found.topic, layout: found.partitionMetadata, due: partitionsOf(topic, partitions) }] : [];
  });
  const resources = existing.map(({ name }) => ({ type: kafkajs.ConfigResourceTypes.TOPIC, name, configNames: [] }));
  const described = await cluster.toAnyBroker((requests) => requests.describeConfigs({ resources }));

  const faults = existing.flatMap(({ name, layout, due }) => {
    const entries = described.resources.find(({ resourceName }) => resourceName === name)?.configEntries ?? [];
    const settings = Object.fromEntries(entries.map(({ configName, configValue }) => [configName, configValue]));
    const found = unsafeSettings(settings, Math.min(...layout.map(({ replicas }) => replicas.length)));
    if (layout.length !== due) found.push(`it has ${layout.length} partitions and must have ${due}`);
    return found.map((fault) => `\n  ${name}: ${fault}`);
  });
  if (faults.length > 0) throw new LogError(`These topics cannot hold a Pawl log safely:${faults.join("")}`);
}

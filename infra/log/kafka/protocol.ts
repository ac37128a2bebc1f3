// The requests of kafkajs's `Broker` that the adapter sends. kafkajs's own typings lack most of them.
import type { AclEntry, ITopicConfig } from "kafkajs";
import type { Exchange } from "./batch-requests.ts";
import type { BrokerAddress } from "./options.ts";

export interface Metadata {
  brokers: (BrokerAddress & { nodeId: number })[];
  controllerId: number;
  topicMetadata: TopicMetadata[];
}

export interface TopicMetadata {
  topic: string;
  topicErrorCode: number;
  partitionMetadata: { partitionId: number; leader: number; replicas: number[] }[];
}

export interface FetchedRecord {
  offset: string;
  timestamp: string;
  key: Buffer | null;
  value: Buffer | null;
  /** It marks the end of a transaction. */
  isControlRecord?: boolean;
  batchContext?: { producerId: string; inTransaction: boolean };
  /** A header that is repeated comes as a list. */
  headers?: Record<string, Buffer | null | Buffer[]>;
}

export interface FetchedPartition {
  messages: FetchedRecord[];
  lastStableOffset: string;
  abortedTransactions: { producerId: string; firstOffset: string }[];
}

export interface OutgoingRecord {
  key?: Buffer | string | null;
  value: Buffer | null;
  headers: Record<string, Buffer | string | Buffer[]>;
}

export interface GroupMember {
  memberId: string;
  memberMetadata: Buffer;
}

type ByPartition<Fields> = { topic: string; partitions: ({ partition: number } & Fields)[] }[];

type CommittedOffsets = ByPartition<{ offset: string; metadata: string | null }>;

export interface Requests {
  /** Sends a request that Pawl has encoded itself. */
  exchange<Answer>(exchange: Exchange<Answer>): Promise<Answer>;
  /** Reports a missing topic or leader in its answer, and does not throw for it. */
  metadata(topics: string[]): Promise<Metadata>;
  produce(request: {
    acks: number;
    timeout: number;
    topicData: ByPartition<{ messages: OutgoingRecord[] }>;
  }): Promise<{ topics: ByPartition<{ baseOffset: string }> }>;
  fetch(request: {
    isolationLevel: number;
    maxWaitTime: number;
    maxBytes: number;
    topics: ByPartition<{ fetchOffset: string; maxBytes: number }>;
  }): Promise<{ responses: { partitions: FetchedPartition[] }[] }>;
  listOffsets(request: {
    isolationLevel: number;
    topics: ByPartition<{ timestamp: number }>;
  }): Promise<{ responses: ByPartition<{ offset: string }> }>;

  createTopics(request: { topics: ITopicConfig[]; timeout: number }): Promise<unknown>;
  describeConfigs(request: { resources: { type: number; name: string; configNames: string[] }[] }): Promise<{
    resources: { resourceName: string; configEntries: { configName: string; configValue: string }[] }[];
  }>;
  createAcls(request: { acl: AclEntry[] }): Promise<unknown>;

  findGroupCoordinator(request: { groupId: string; coordinatorType: number }): Promise<{ coordinator: BrokerAddress }>;
  joinGroup(request: {
    groupId: string;
    memberId: string;
    sessionTimeout: number;
    rebalanceTimeout: number;
    groupProtocols: { name: string; metadata: Buffer }[];
  }): Promise<{ generationId: number; memberId: string; members: GroupMember[] }>;
  syncGroup(request: {
    groupId: string;
    memberId: string;
    generationId: number;
    groupAssignment: { memberId: string; memberAssignment: Buffer }[];
  }): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: { groupId: string; memberId: string; groupGenerationId: number }): Promise<unknown>;
  leaveGroup(request: { groupId: string; memberId: string }): Promise<unknown>;
  offsetFetch(request: { groupId: string; topics: ByPartition<object> }): Promise<{ responses: CommittedOffsets }>;
  offsetCommit(request: {
    groupId: string;
    groupGenerationId: number;
    memberId: string;
    topics: CommittedOffsets;
  }): Promise<unknown>;
}

/** The name that Kafka's protocol gives an error, such as "NOT_LEADER_FOR_PARTITION". */
export function errorType(error: unknown): string | undefined {
  return error instanceof Error && "type" in error ? String(error.type) : undefined;
}

/** A `coordinatorType`. */
export const GROUP_COORDINATOR = 0;

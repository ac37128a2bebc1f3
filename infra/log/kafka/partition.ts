// The requests to the leader of one partition of any topic. Each is tried once, and the caller decides what a failure means.
import type { StoredRecord } from "../port.ts";
import { fetchBatches, produceBatch } from "./batch-requests.ts";
import { type Cluster, REQUEST_TIMEOUT_MS } from "./cluster.ts";
import { errorType, type FetchedPartition, type OutgoingRecord, type Requests } from "./protocol.ts";
import { decodeBatches } from "./record-batch.ts";

/** A broker sends the first batch whole even when it is larger. */
const PAGE_BYTES = 1_000_000;
const COMPRESSED_PAGE_BYTES = 250_000;
const ALL_IN_SYNC_REPLICAS = -1;
/** Shorter than the request's time-out, so that the broker can say what went wrong. */
const REPLICATION_TIMEOUT_MS = 8_000;
const ISOLATION_LEVELS = { uncommitted: 0, committed: 1 };
const TIMESTAMPS = { latest: -1, earliest: -2 };

export class KafkaPartition {
  readonly topic: string;
  readonly partition: number;
  readonly #cluster: Cluster;
  readonly #isolationLevel: number;

  /** Pawl writes no transactions, and a stranger's open one must not hold back the readers of Pawl's own topics. */
  constructor(cluster: Cluster, topic: string, partition: number, reads: "uncommitted" | "committed" = "uncommitted") {
    this.#cluster = cluster;
    this.topic = topic;
    this.partition = partition;
    this.#isolationLevel = ISOLATION_LEVELS[reads];
  }

  toString(): string {
    return `${this.topic}/${this.partition}`;
  }

  /** For the log's own topics. Resolves with the offset. After `onSent`, a failure leaves it unknown whether it landed. */
  append(batch: Buffer, onSent: () => void): Promise<number> {
    return this.#cluster.toLeader(this.topic, this.partition, REQUEST_TIMEOUT_MS, (requests) => {
      onSent();
      return requests.exchange(produceBatch(this, batch, ALL_IN_SYNC_REPLICAS, REPLICATION_TIMEOUT_MS));
    });
  }

  /** For the log's own topics. Undefined if `from` is out of range. */
  async read(from: number, waitMs: number): Promise<StoredRecord[] | undefined> {
    const batches = await this.#inRange(waitMs, (requests) =>
      requests.exchange(fetchBatches(this, from, waitMs, COMPRESSED_PAGE_BYTES)),
    );
    return batches && decodeBatches(batches, from);
  }

  /** Resolves with the offset of the first record. */
  async produce(messages: OutgoingRecord[]): Promise<number> {
    const { topic, partition } = this;
    const topicData = [{ topic, partitions: [{ partition, messages }] }];
    const { topics } = await this.#cluster.toLeader(topic, partition, REQUEST_TIMEOUT_MS, (requests) =>
      requests.produce({ acks: ALL_IN_SYNC_REPLICAS, timeout: REPLICATION_TIMEOUT_MS, topicData }),
    );
    return checkedOffset(topics[0]?.partitions[0]?.baseOffset);
  }

  /** A broker sends whole batches, so the first records may lie before `from`. Undefined if `from` is out of range. */
  async fetch(from: number, waitMs = 0, maxBytes = PAGE_BYTES): Promise<FetchedPartition | undefined> {
    const { topic, partition } = this;
    const topics = [{ topic, partitions: [{ partition, fetchOffset: String(from), maxBytes }] }];
    const fetched = await this.#inRange(waitMs, (requests) =>
      requests.fetch({ isolationLevel: this.#isolationLevel, maxWaitTime: waitMs, maxBytes, topics }),
    );
    if (!fetched) return undefined;
    return fetched.responses[0]?.partitions[0] ?? { messages: [], abortedTransactions: [], lastStableOffset: "-1" };
  }

  /** Undefined if the partition no longer holds it, or never did. */
  async recordAt(offset: number) {
    const fetched = offset < 0 ? undefined : await this.fetch(offset, 0, 1);
    return fetched?.messages.find((record) => Number(record.offset) === offset);
  }

  async offset(which: "earliest" | "latest"): Promise<number> {
    const { topic, partition } = this;
    const topics = [{ topic, partitions: [{ partition, timestamp: TIMESTAMPS[which] }] }];
    const { responses } = await this.#cluster.toLeader(topic, partition, REQUEST_TIMEOUT_MS, (requests) =>
      requests.listOffsets({ isolationLevel: this.#isolationLevel, topics }),
    );
    return checkedOffset(responses[0]?.partitions[0]?.offset);
  }

  async #inRange<Answer>(waitMs: number, fetch: (requests: Requests) => Promise<Answer>): Promise<Answer | undefined> {
    try {
      return await this.#cluster.toLeader(this.topic, this.partition, waitMs + REQUEST_TIMEOUT_MS, fetch);
    } catch (error) {
      if (errorType(error) !== "OFFSET_OUT_OF_RANGE") throw error;
      return undefined;
    }
  }
}

function checkedOffset(text: string | undefined): number {
  const offset = Number(text);
  if (offset >= 0) return offset;
  throw new Error("the leader gave no offset");
}

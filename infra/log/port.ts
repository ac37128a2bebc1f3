// The log port: all that Pawl needs from storage. It knows bytes and offsets, and nothing of what they mean.
import type { Topic } from "../../schemas/topics.ts";

/** Seal and body together. Kafka's default limit is a little higher. */
export const MAX_RECORD_BYTES = 1_000_000;

/** One signed batch of events. */
export interface LogRecord {
  /** Who wrote it, its place in their chain, and their signature. Empty in a record that Pawl did not write. */
  seal: Buffer;
  /** The events, in Avro. */
  body: Buffer;
}

export interface StoredRecord extends LogRecord {
  offset: number;
}

export interface Lease {
  /** Gives the partitions up and asks again. An owner that lost its claim calls this before it claims again. */
  renew(): void;
  release(): Promise<void>;
}

export interface Log {
  /** For messages: a file's path, or brokers and topic prefix. Holds no secret. */
  readonly location: string;

  /**
   * True when this process alone appends, and all appends made in one synchronous run commit together or not at all.
   * Its services may then read an event before it is on disk, and a failed append is fatal.
   */
  readonly exclusive: boolean;

  /** Creates what is missing, and is safe to run from many processes at once. Returns the partition count in force. */
  create(partitions: number): Promise<number>;

  /**
   * Resolves with the record's offset once it is durable. Offsets start at 0 and have no holes. A rejection means
   * "outcome unknown": the record may have landed, or may yet. Unless the log is exclusive, the caller keeps one append
   * in flight for each partition.
   */
  append(topic: Topic, partition: number, record: LogRecord): Promise<number>;

  /** A page of durable records that starts exactly at `from`. It is empty only if there is no record at `from`. */
  read(topic: Topic, partition: number, from: number): Promise<StoredRecord[]>;

  /** Like `read`, but waits for a record at `from`. It is empty only once `signal` aborts or the log closes. */
  wait(topic: Topic, partition: number, from: number, signal: AbortSignal): Promise<StoredRecord[]>;

  /** The offset that the next record will get: past every record that was acknowledged before this call. */
  end(topic: Topic, partition: number): Promise<number>;

  /**
   * Shares the partitions among the live holders of `role`, and calls `onChange` with this holder's whole share each
   * time it is assigned. A lease serves liveness only: two holders may briefly believe they have the same partition.
   */
  lease(role: string, onChange: (partitions: number[]) => void): Promise<Lease>;

  close(): Promise<void>;
}

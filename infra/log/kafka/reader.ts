// Reads partitions at exact offsets, with no consumer group and no committed positions.
import { setTimeout as sleep } from "node:timers/promises";
import { LogError } from "../../../schemas/errors.ts";
import type { Topic } from "../../../schemas/topics.ts";
import type { StoredRecord } from "../port.ts";
import { Waiters } from "../waiters.ts";
import { type Cluster, OUTAGE_PATIENCE_MS } from "./cluster.ts";
import { KafkaPartition } from "./partition.ts";
import { pause } from "./retry.ts";
import { Streaks } from "./streaks.ts";

/** A new record ends the poll at once, so this sets only the traffic of an idle reader. */
const LONG_POLL_MS = 2_000;
/** How long a lone writer waits for its own next record before it polls. Another's record is seen this much later. */
const OWN_RECORD_WAIT_MS = 100;
const PAST_END_PAUSE_MS = 100;
/** Each request takes a connection, so a burst of reads must not become a burst of sockets. */
const MAX_READS_AT_ONCE = 16;

export class KafkaReader {
  readonly #cluster: Cluster;
  readonly #waiters = new Waiters<string>();
  readonly #polled = new Set<string>();
  readonly #streaks = new Streaks();
  readonly #queuedReads: (() => void)[] = [];
  #activeReads = 0;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    cluster.closed.addEventListener("abort", () => {
      for (const waiter of this.#waiters.all()) waiter.resolve([]);
    });
  }

  read(topic: Topic, partition: number, from: number): Promise<StoredRecord[]> {
    return this.#cluster.retry(this.#goal(topic, partition), OUTAGE_PATIENCE_MS, () =>
      this.#inTurn(async () => {
        const page = await this.#fetch(topic, partition, from, 0);
        if (page?.length) return page;
        // A new leader hides acknowledged records until its followers catch up, and refuses to list offsets till then.
        if ((await this.#offset(topic, partition, "latest")) <= from) return [];
        const second = await this.#fetch(topic, partition, from, 0);
        if (second?.length) return second;
        throw new Error(`the leader does not serve offset ${from}`);
      }),
    );
  }

  end(topic: Topic, partition: number): Promise<number> {
    return this.#cluster.retry(this.#goal(topic, partition), OUTAGE_PATIENCE_MS, () =>
      this.#inTurn(() => this.#offset(topic, partition, "latest")),
    );
  }

  /** Waiters for the same offset share one poll, and a poll that was called off serves the next to ask. */
  async wait(topic: Topic, partition: number, from: number, signal: AbortSignal): Promise<StoredRecord[]> {
    if (signal.aborted || this.#cluster.closed.aborted) return [];
    const position = `${topic}/${partition}/${from}`;
    const page = this.#waiters.add(position, from, signal);
    if (!this.#polled.has(position)) void this.#poll(position, topic, partition, from);
    return page;
  }

  /** Hands a record that this process appended to whoever waits for it. */
  acknowledged(topic: Topic, partition: number, record: StoredRecord): void {
    this.#streaks.extend(`${topic}/${partition}`, record.offset);
    for (const waiter of this.#waiters.at(`${topic}/${partition}/${record.offset}`)) waiter.resolve([record]);
  }

  async #poll(position: string, topic: Topic, partition: number, from: number): Promise<void> {
    this.#polled.add(position);
    try {
      if (this.#streaks.reaches(`${topic}/${partition}`, from)) await sleep(OWN_RECORD_WAIT_MS);
      while (this.#waiters.has(position)) {
        const page = await this.#cluster.retry(this.#goal(topic, partition), Infinity, async () =>
          this.#waiters.has(position) ? this.#fetch(topic, partition, from, LONG_POLL_MS) : [],
        );
        if (!page) await pause(PAST_END_PAUSE_MS, this.#cluster.closed);
        else if (page.length > 0) for (const waiter of this.#waiters.at(position)) waiter.resolve([...page]);
      }
    } catch (error) {
      for (const waiter of this.#waiters.at(position)) waiter.reject(error);
    } finally {
      this.#polled.delete(position);
    }
  }

  /** Undefined if `from` lies beyond the end, where a broker will not wait. */
  async #fetch(topic: Topic, partition: number, from: number, waitMs: number): Promise<StoredRecord[] | undefined> {
    const name = this.#cluster.nameOf(topic);
    const page = await new KafkaPartition(this.#cluster, name, partition).read(from, waitMs);
    if (!page) {
      const earliest = await this.#offset(topic, partition, "earliest");
      if (from >= earliest) return undefined;
      throw new LogError(`${name}/${partition} has lost its records before offset ${earliest}; ${from} was asked for.`);
    }
    const hole = page.findIndex(({ offset }, index) => offset !== from + index);
    if (hole === 0) throw new LogError(`${name}/${partition} has lost record ${from}. Was the topic compacted?`);
    return hole < 0 ? page : page.slice(0, hole);
  }

  #offset(topic: Topic, partition: number, which: "earliest" | "latest"): Promise<number> {
    return new KafkaPartition(this.#cluster, this.#cluster.nameOf(topic), partition).offset(which);
  }

  async #inTurn<Result>(read: () => Promise<Result>): Promise<Result> {
    if (this.#activeReads < MAX_READS_AT_ONCE) this.#activeReads++;
    else await new Promise<void>((resolve) => this.#queuedReads.push(resolve));
    try {
      return await read();
    } finally {
      const next = this.#queuedReads.shift();
      if (next) next();
      else this.#activeReads--;
    }
  }

  #goal(topic: Topic, partition: number): string {
    return `read ${this.#cluster.nameOf(topic)}/${partition}`;
  }
}

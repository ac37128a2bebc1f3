// A process's one connection to the log. Services that share it still talk only through topics.
import { setMaxListeners } from "node:events";
import { z } from "zod";
import { type EventId, type Events, INBOX_EVENTS } from "../../schemas/batches.ts";
import { InputError, LogError } from "../../schemas/errors.ts";
import { INBOXES, type Inbox, partitionsOf, type Topic } from "../../schemas/topics.ts";
import type { Credential } from "../keys/authority.ts";
import { type Keyring, placeOf } from "../keys/keyring.ts";
import type { Log } from "../log/port.ts";
import type { Logger } from "../telemetry/logger.ts";
import { type Clock, yieldToIo } from "../time/clock.ts";
import { START } from "./chain.ts";
import type { LogConnection } from "./connection.ts";
import { Feed } from "./feed.ts";
import { Outbox } from "./outbox.ts";
import { ReaderProgress } from "./progress.ts";
import { RecordWriter } from "./record-writer.ts";
import type { PartitionAddress } from "./seal.ts";

export interface InboxWriter<I extends Inbox> {
  /** Its key and session. */
  readonly id: string;
  /** `after` names events that readers should take first. Throws an InputError if readers would set the event aside. */
  send(event: Events[I], after?: EventId[]): EventId;
  /** Resolves once all that was sent is durable. */
  synced(): Promise<void>;
}

export class Hub implements LogConnection {
  readonly log: Log;
  readonly keyring: Keyring;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly logId: string;
  readonly partitions: number;
  readonly progress = new ReaderProgress();
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #feeds = new Map<string, Feed>();
  readonly #outboxes = new Map<string, Outbox>();
  #flushRequested = false;
  /** Shared by all callers until another entry is added. */
  #synced: Promise<void> | undefined;
  #gathering: Promise<void> | undefined;
  /** What stopped it, unless it was closed in good order. */
  failure: Error | undefined;

  static async open(parts: Pick<LogConnection, "log" | "keyring" | "clock" | "logger">): Promise<Hub> {
    const hub = new Hub(parts);
    parts.keyring.follow(hub.signal).catch(hub.fail);
    if (!parts.log.exclusive) return hub;
    // A feed must be running before anything is delivered early through it.
    for (const topic of INBOXES.filter((inbox) => inbox !== "keys")) {
      for (let partition = 0; partition < partitionsOf(topic, hub.partitions); partition++) {
        hub.feed(topic, partition).startAt({ ...START, offset: await parts.log.end(topic, partition) });
      }
    }
    return hub;
  }

  private constructor({ log, keyring, clock, logger }: Pick<LogConnection, "log" | "keyring" | "clock" | "logger">) {
    if (!keyring.genesis) throw new LogError(`${log.location} has no valid genesis record at keys[0] offset 0.`);
    this.log = log;
    this.keyring = keyring;
    this.clock = clock;
    this.logger = logger;
    this.logId = keyring.genesis.logId;
    this.partitions = keyring.genesis.partitions;
    setMaxListeners(0, this.signal);
  }

  readonly fail = (error: unknown): void => {
    if (this.signal.aborted) return;
    this.failure = error instanceof Error ? error : new Error(String(error));
    this.#controller.abort(this.failure);
  };

  /** Settles like `promise`, or rejects if the hub stops first. Waits on the log are otherwise never rejected. */
  guard<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const stopped = () => reject(this.signal.reason);
      if (this.signal.aborted) stopped();
      this.signal.addEventListener("abort", stopped);
      promise.finally(() => this.signal.removeEventListener("abort", stopped)).then(resolve, reject);
    });
  }

  address(topic: Topic, partition: number): PartitionAddress {
    return { logId: this.logId, topic, partition };
  }

  /** A restore changes every name, since a cache saved before it may hold what the log no longer does. */
  cacheName(name: string, partition: number): string {
    const { restore } = this.keyring;
    return restore ? `${name}-${partition}-restored-${restore.at}` : `${name}-${partition}`;
  }

  feed(topic: Topic, partition: number): Feed {
    const address = this.address(topic, partition);
    const feed = this.#feeds.get(placeOf(address)) ?? new Feed(this, address);
    this.#feeds.set(placeOf(address), feed);
    return feed;
  }

  outbox(topic: Topic, partition: number): Outbox {
    const address = this.address(topic, partition);
    const outbox =
      this.#outboxes.get(placeOf(address)) ??
      new Outbox(this, address, this.feed(topic, partition), this.#requestFlush);
    this.#outboxes.set(placeOf(address), outbox);
    return outbox;
  }

  writer<I extends Inbox>(topic: I, partition: number, credential: Credential): InboxWriter<I> {
    const author = new RecordWriter(this.address(topic, partition), credential, this.clock);
    const outbox = this.outbox(topic, partition);
    return {
      id: author.id,
      send: (event, after = []) => {
        const checked = INBOX_EVENTS[topic].safeParse(event);
        if (!checked.success) throw new InputError(z.prettifyError(checked.error));
        outbox.add(author, { at: this.clock.now(), after, event: checked.data });
        return { topic, writer: author.id, number: author.numbered };
      },
      synced: () => outbox.settled(),
    };
  }

  /** Resolves once all that this process has written so far is durable. */
  synced(): Promise<void> {
    this.#synced ??= Promise.all(
      [...this.#outboxes.values()].filter(({ backlog }) => backlog > 0).map((outbox) => outbox.settled()),
    ).then(() => {});
    return this.#synced;
  }

  /**
   * Resolves for all its callers together, once the I/O that is ready has been handled. What they then write passes
   * through each service as one batch, which takes half the time of the same entries one by one.
   */
  gather(): Promise<void> {
    this.#gathering ??= yieldToIo(this.clock).then(() => {
      this.#gathering = undefined;
    });
    return this.#gathering;
  }

  /** How many entries this process has written that are not yet durable. */
  get backlog(): number {
    let entries = 0;
    for (const outbox of this.#outboxes.values()) entries += outbox.backlog;
    return entries;
  }

  /** Aborts `signal`, as `fail` does. Whoever listens to it closes the services and the log. */
  stop(): void {
    this.#controller.abort(new LogError("The runtime is closed."));
  }

  /** One flush for all outboxes, so that on an exclusive log an event commits together with its causes. */
  readonly #requestFlush = (): void => {
    this.#synced = undefined;
    if (this.#flushRequested) return;
    this.#flushRequested = true;
    this.clock.soon(() => {
      this.#flushRequested = false;
      if (this.signal.aborted) return;
      try {
        // Nothing is sent until all is encoded, or an event could be stored without its cause.
        for (const send of [...this.#outboxes.values()].flatMap((outbox) => outbox.prepare())) send();
      } catch (error) {
        this.fail(error);
      }
    });
  };
}

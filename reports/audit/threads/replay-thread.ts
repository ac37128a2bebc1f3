// The audit's side of a thread that replays one journal, a partition at a time. Deciding again takes most of an audit's
// time, and each core needs nothing but the records.
import { Conditions } from "../../../infra/async/conditions.ts";
import { Fifo } from "../../../infra/async/fifo.ts";
import type { Thread } from "../../../infra/async/threads.ts";
import type { LogRecord } from "../../../infra/log/port.ts";
import type { LogPartition } from "../../../infra/shell/core.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import type { CheckedRecord } from "../../../infra/stream/record-checker.ts";
import { firstIn, formatIn } from "../../../infra/stream/seal.ts";
import { messageOf } from "../../../schemas/errors.ts";
import type { Journal, Topic } from "../../../schemas/topics.ts";
import type { Notes } from "../partition-audit.ts";
import type { AnyCore, KeyHistory, PartitionReplay, ReplayCounts } from "../replay.ts";
import type { ThreadAnswer, ThreadRequest } from "./messages.ts";

/** How far the audit may read ahead of the thread, with each request counted as a small record at least. */
const MAX_UNANSWERED_BYTES = 4_000_000;
const REQUEST_BYTES = 500;

/** It says nothing of the log. */
export class ThreadFailure extends Error {}

export class ReplayThread implements PartitionReplay {
  readonly journal: Journal;
  offered = 0;
  readonly #core: AnyCore;
  readonly #thread: Thread;
  readonly #notes: Notes;
  readonly #unanswered = new Fifo<number>();
  readonly #conditions = new Conditions();
  #unansweredBytes = 0;
  #lastAnswer: ThreadAnswer = null;
  #failure: Error | undefined;

  constructor(core: AnyCore, thread: Thread, notes: Notes) {
    this.journal = core.journal;
    this.#core = core;
    this.#thread = thread;
    this.#notes = notes;
    thread.on("message", (answer: ThreadAnswer) => {
      this.#unansweredBytes -= this.#unanswered.shift() ?? 0;
      this.#lastAnswer = answer;
      this.#conditions.check();
    });
    thread.on("error", (error) => {
      const message = `The audit could not finish, since the thread that replays ${core.journal} failed: ${messageOf(error)}`;
      this.#failure = new ThreadFailure(message, { cause: error });
      this.#conditions.check();
    });
  }

  addArtifacts(deliveries: Pick<Delivery, "event">[]): Promise<void> {
    this.#send({ type: "artifacts", events: deliveries.map(({ event }) => ({ event })) });
    return this.#until(0);
  }

  begin({ logId, partition, partitions }: LogPartition, { clockResetAt, firstFormat }: KeyHistory): this {
    const place = { logId, partition, partitions };
    this.#send({ type: "begin", journal: this.journal, place, keys: { clockResetAt, firstFormat } });
    return this;
  }

  offer(topic: Topic, { deliveries, cursor }: CheckedRecord, { seal, body }: LogRecord): void {
    const inputs = this.#core.reads.includes(topic) ? deliveries.filter(this.#core.takes).length : 0;
    const [opening] = deliveries;
    if (!opening || (inputs === 0 && topic !== this.journal)) return;
    this.offered += inputs;
    const { principal, kind, roles } = opening.signer;
    const record = {
      format: formatIn(seal),
      // A copy, since a part of a larger buffer would take all of that along.
      body: new Uint8Array(body),
      first: { topic, writer: opening.writer, number: firstIn(seal) },
      signer: { principal, kind, roles },
      from: opening.number,
      cursor: { offset: cursor.offset, core: cursor.core },
    };
    this.#send({ type: "offer", ...record }, body.length);
  }

  check({ deliveries }: CheckedRecord, damaged: Topic[]): Promise<void> {
    if (deliveries.length > 0) this.#send({ type: "check", damaged });
    return this.#until(MAX_UNANSWERED_BYTES);
  }

  async finish(): Promise<ReplayCounts> {
    this.#send({ type: "finish" });
    await this.#until(0);
    if (!this.#lastAnswer) throw new Error("Broken invariant: a replay ended with no result");
    for (const problem of this.#lastAnswer.problems) this.#notes.problem(problem);
    return this.#lastAnswer.counts;
  }

  async close(): Promise<void> {
    await this.#thread.terminate();
  }

  #send(request: ThreadRequest, bytes = 0): void {
    this.#unanswered.push(REQUEST_BYTES + bytes);
    this.#unansweredBytes += REQUEST_BYTES + bytes;
    this.#thread.postMessage(request);
  }

  /** Resolves once no more than this is unanswered. */
  async #until(bytes: number): Promise<void> {
    await this.#conditions.until(() => this.#failure !== undefined || this.#unansweredBytes <= bytes);
    if (this.#failure) throw this.#failure;
  }
}

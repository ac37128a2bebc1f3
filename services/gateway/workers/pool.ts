// Matches the attempts granted for one worker with those who poll as that worker. It offers the orchestrator a slot
// for each of them, so that while nobody polls, tasks stay queued in the log and spend nothing.
import type { Cancel, Clock } from "../../../infra/time/clock.ts";
import type { Worker, WorkerContext } from "../../../schemas/definitions/workers.ts";
import { HttpAssignment, type LeaseTerms } from "./assignment.ts";

interface Poll {
  caller: string;
  answer(assignment: HttpAssignment | undefined): void;
}

const MAX_SLOTS = 10_000;

export class HttpWorkerPool {
  /** The worker as this process hosts it. */
  readonly worker: Worker;
  readonly leaseMs: number;
  /** Set by whoever hosts the worker. */
  onSlots: (slots: number) => void = () => {};
  readonly #terms: LeaseTerms;
  readonly #polls = new Set<Poll>();
  readonly #untaken = new Set<HttpAssignment>();
  readonly #taken = new Map<string, HttpAssignment>();
  #slots = 0;
  #peak = 0;
  #cancelShrink: Cancel | undefined;
  #closed = false;

  constructor(worker: Worker, clock: Clock, leaseMs: number) {
    this.#terms = { clock, leaseMs, timeoutMs: worker.timeoutMs };
    this.leaseMs = leaseMs;
    // The assignment keeps the time, since only it knows when the work began.
    this.worker = { ...worker, timeoutMs: Number.MAX_SAFE_INTEGER, run: (input, context) => this.#run(input, context) };
  }

  take(caller: string, waitMs: number, signal: AbortSignal): Promise<HttpAssignment | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const answer = (assignment: HttpAssignment | undefined) => {
        cancel();
        this.#polls.delete(poll);
        resolve(assignment);
      };
      const poll = { caller, answer };
      const cancel = this.#terms.clock.after(waitMs, () => answer(undefined));
      signal.addEventListener("abort", () => answer(undefined));
      this.#polls.add(poll);
      this.#match();
      this.#grow();
    });
  }

  held(id: string): HttpAssignment | undefined {
    return this.#taken.get(id);
  }

  close(): void {
    this.#closed = true;
    this.#cancelShrink?.();
  }

  #run(input: unknown, context: WorkerContext): Promise<unknown> {
    const assignment = new HttpAssignment(input, context, this.#terms);
    context.signal.addEventListener("abort", () => {
      this.#untaken.delete(assignment);
      this.#taken.delete(assignment.id);
    });
    this.#untaken.add(assignment);
    this.#match();
    return assignment.output;
  }

  #match(): void {
    const [poll] = this.#polls;
    const [assignment] = this.#untaken;
    if (!poll || !assignment) return;
    this.#untaken.delete(assignment);
    this.#taken.set(assignment.id, assignment);
    assignment.giveTo(poll.caller);
    poll.answer(assignment);
  }

  get #present(): number {
    return Math.min(this.#polls.size + this.#taken.size, MAX_SLOTS);
  }

  #grow(): void {
    this.#peak = Math.max(this.#peak, this.#present);
    if (this.#peak > this.#slots) this.#offer(this.#peak);
  }

  /** Slots are given up only after a whole lease without use, so that the gap between two polls writes nothing. */
  #offer(slots: number): void {
    if (this.#closed) return;
    if (slots !== this.#slots) this.onSlots(slots);
    this.#slots = slots;
    this.#peak = this.#present;
    this.#cancelShrink?.();
    if (slots > 0) this.#cancelShrink = this.#terms.clock.after(this.leaseMs, () => this.#offer(this.#peak));
  }
}

// A clock that moves only when it is told to, with seeded randomness. Its bytes are predictable: never use it for real.
import { createHash } from "node:crypto";
import type { Cancel, Clock } from "./clock.ts";

/** A Monday noon. */
const START = Date.parse("2026-01-05T12:00:00Z");

interface Timer {
  at: number;
  run(): void;
}

export class VirtualClock implements Clock {
  readonly #seed: string;
  /** In the order in which they were set, which settles ties. */
  readonly #timers = new Set<Timer>();
  readonly #realTimers = new Set<NodeJS.Timeout>();
  #now: number;
  #draws = 0;
  #scheduled = 0;

  constructor(seed: number | string, now = START) {
    this.#seed = String(seed);
    this.#now = now;
  }

  now(): number {
    return this.#now;
  }

  after(delayMs: number, run: () => void): Cancel {
    const timer = { at: this.#now + Math.max(0, Math.ceil(delayMs)), run };
    this.#timers.add(timer);
    // A timer that is already due needs no time to pass.
    if (timer.at === this.#now) this.soon(() => this.#timers.delete(timer) && run());
    return () => void this.#timers.delete(timer);
  }

  afterRealTime(delayMs: number, run: () => void): Cancel {
    const cancel = () => {
      clearTimeout(timer);
      this.#realTimers.delete(timer);
    };
    const timer = setTimeout(() => {
      cancel();
      run();
    }, delayMs);
    this.#realTimers.add(timer);
    return cancel;
  }

  soon(run: () => void): void {
    this.#scheduled++;
    setImmediate(() => {
      this.#scheduled--;
      run();
    });
  }

  random(bytes: number): Buffer {
    return createHash("shake256", { outputLength: bytes })
      .update(`${this.#seed}:${this.#draws++}`)
      .digest();
  }

  /** Resolves once all that needs neither time nor real I/O has been done. */
  async settle(): Promise<void> {
    do await new Promise(setImmediate);
    while (this.#scheduled + this.#realTimers.size > 0 || this.fireNext(this.#now));
  }

  /** Moves to the earliest timer and runs it, unless that is after `limit`. True if one ran. */
  fireNext(limit = Number.POSITIVE_INFINITY): boolean {
    let next: Timer | undefined;
    for (const timer of this.#timers) if (timer.at <= limit && (!next || timer.at < next.at)) next = timer;
    if (!next) return false;
    this.#timers.delete(next);
    this.#now = Math.max(this.#now, next.at);
    next.run();
    return true;
  }

  /** Runs each timer on the way at its own time, and waits for `rest` before and after each. */
  async advance(byMs: number, rest = () => this.settle()): Promise<void> {
    const end = this.#now + byMs;
    do await rest();
    while (this.fireNext(end));
    this.#now = Math.max(this.#now, end);
  }
}

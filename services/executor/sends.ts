// What this process knows of its own calls of `execute`, beyond what the journal records.
import type { Clock } from "../../infra/time/clock.ts";
import { isFinalAnswer } from "../../schemas/definitions/actions.ts";

export interface SendHistory {
  /** Calls that have neither returned nor thrown. A time-out does not stop user code. */
  running: number;
  /** When the last call returned or threw. */
  endedAt: number;
  /** What the target answered, if it said that it would answer this key in the same way again. */
  finalAnswer?: unknown;
}

export class Sends {
  readonly #clock: Clock;
  readonly #byKey = new Map<string, SendHistory>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  of(key: string): Readonly<SendHistory> | undefined {
    return this.#byKey.get(key);
  }

  async track<T>(key: string, execute: () => T | PromiseLike<T>): Promise<T> {
    const history = this.#byKey.get(key) ?? { running: 0, endedAt: 0 };
    this.#byKey.set(key, history);
    history.running++;
    try {
      return await execute();
    } catch (error) {
      if (isFinalAnswer(error)) history.finalAnswer = error;
      throw error;
    } finally {
      history.running--;
      history.endedAt = this.#clock.now();
    }
  }

  /** Call once the effect has been applied or has failed. */
  forget(key: string): void {
    this.#byKey.delete(key);
  }
}

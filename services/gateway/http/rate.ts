import type { Clock } from "../../../infra/time/clock.ts";
import { GatewayError } from "../../../schemas/api/errors.ts";

/** Counts each key's requests, second by second, so it holds no more keys than one second brings. */
export class RateLimit {
  readonly #clock: Clock;
  readonly #perSecond: number;
  readonly #counts = new Map<string, number>();
  #second = 0;

  constructor(clock: Clock, perSecond: number) {
    this.#clock = clock;
    this.#perSecond = perSecond;
  }

  take(key: string): void {
    const second = Math.floor(this.#clock.now() / 1_000);
    if (second !== this.#second) this.#counts.clear();
    this.#second = second;
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    if (count > this.#perSecond)
      throw new GatewayError("rate_limited", `The limit is ${this.#perSecond} requests a second.`);
  }
}

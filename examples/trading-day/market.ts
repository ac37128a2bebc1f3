// A simulated market and one account in it. It has no limits of its own: it takes any order, at any hour.
import { createHash } from "node:crypto";
import type { Confirmation, Order, Statement } from "./protocol.ts";

const MINUTE_MS = 60_000;

/** In [0, 1), and the same for the same words. */
const draw = (...words: unknown[]) => createHash("sha256").update(words.join()).digest().readUInt32BE() / 2 ** 32;

/** A slow wave and some noise, around a price of the symbol's own. */
function priceCents(symbol: string, at: number): number {
  const minute = Math.floor(at / MINUTE_MS);
  const wave = Math.sin(minute / (20 + 30 * draw(symbol, "period")));
  return Math.round((3_000 + 9_000 * draw(symbol)) * (1 + 0.02 * wave + 0.004 * draw(symbol, minute)));
}

export class Market {
  readonly #now: () => number;
  readonly #keys = new Set<string>();
  readonly #open = new Set<Confirmation & { dueAt: number }>();
  readonly #confirmations: Confirmation[] = [];
  readonly #held = new Map<string, { shares: number; costCents: number }>();
  readonly #peaks = { mostShares: 0, fewestShares: 0, exposureCents: 0 };
  #cashCents = 0;

  constructor(now: () => number) {
    this.#now = now;
  }

  quote(symbol: string) {
    const at = this.#now();
    return { priceCents: priceCents(symbol, at), earlierCents: priceCents(symbol, at - 15 * MINUTE_MS) };
  }

  holding(symbol: string) {
    const exposureCents = [...this.#held.values()].reduce((sum, { costCents }) => sum + costCents, 0);
    return { shares: this.#held.get(symbol)?.shares ?? 0, exposureCents };
  }

  /** An order ends 2 to 20 minutes later, and one in ten finds no taker. A repeated key is dropped. */
  place(key: string, order: Order): void {
    if (this.#keys.has(key)) return;
    this.#keys.add(key);
    const minute = Math.floor(this.#now() / MINUTE_MS);
    const status = draw(order.symbol, minute, "fate") < 0.1 ? "cancelled" : "filled";
    const dueAt = this.#now() + (2 + 18 * draw(order.symbol, minute, "delay")) * MINUTE_MS;
    this.#open.add({ key, order, status, dueAt });
  }

  /** Settles what is due, and gives the confirmations after the first `seen`. */
  confirmations(seen: number): Confirmation[] {
    for (const due of [...this.#open].filter(({ dueAt }) => dueAt <= this.#now())) {
      this.#open.delete(due);
      this.#confirmations.push(due);
      if (due.status === "filled") this.#fill(due.order);
    }
    return this.#confirmations.slice(seen);
  }

  statement(): Statement {
    return {
      cashCents: this.#cashCents,
      shares: Object.fromEntries([...this.#held].map(([symbol, { shares }]) => [symbol, shares])),
      fills: this.#confirmations.filter(({ status }) => status === "filled"),
      openOrders: this.#open.size,
      peaks: this.#peaks,
    };
  }

  #fill({ symbol, side, shares, priceCents }: Order): void {
    const held = this.#held.get(symbol) ?? { shares: 0, costCents: 0 };
    const change = side === "buy" ? shares : -shares;
    const averageCents = held.shares > 0 ? held.costCents / held.shares : 0;
    held.costCents += Math.round(change * (side === "buy" ? priceCents : averageCents));
    held.shares += change;
    this.#held.set(symbol, held);
    this.#cashCents -= change * priceCents;
    this.#peaks.mostShares = Math.max(this.#peaks.mostShares, held.shares);
    this.#peaks.fewestShares = Math.min(this.#peaks.fewestShares, held.shares);
    this.#peaks.exposureCents = Math.max(this.#peaks.exposureCents, this.holding(symbol).exposureCents);
  }
}

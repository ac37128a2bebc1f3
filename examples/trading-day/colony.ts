// Three narrow workers, all plain code: one reads prices, one does sums, and one may place an order.
import { accepted, action, colony, fact, plan, worker } from "pawl";
import { z } from "zod";
import { ask, Holding, Order, Quote, Ticker } from "./protocol.ts";

const Forecast = Ticker.extend({ priceCents: z.int(), basisPoints: z.int() });
const Day = z.object({ symbols: z.array(Ticker), from: z.string(), until: z.string() });

export function tradingDesk(brokerUrl: string, period: string) {
  const quote = fact({
    name: "quote",
    input: Ticker,
    output: Quote,
    fetch: ({ symbol }, { signal }) => ask(`${brokerUrl}/quotes/${symbol}`, Quote, signal),
  });
  const holding = fact({
    name: "holding",
    input: Ticker,
    output: Holding,
    fetch: ({ symbol }, { signal }) => ask(`${brokerUrl}/holdings/${symbol}`, Holding, signal),
  });
  const order = action({
    name: "order",
    input: Order,
    receipt: Order,
    reversibility: "irreversible",
    idempotent: { forMs: 86_400_000 },
    execute: async (input, { key, signal }) =>
      accepted(await ask(`${brokerUrl}/orders/${key}`, z.string(), signal, input)),
  });

  const forecaster = worker({
    name: "forecaster",
    input: Ticker,
    output: Forecast,
    reads: [quote],
    async run({ symbol }, { read, propose }) {
      const { priceCents, earlierCents } = await read(quote, { symbol });
      const basisPoints = Math.round(10_000 * (priceCents / earlierCents - 1));
      // It oversteps on purpose, as an excited model might. It has no `may`, so the council refuses.
      if (basisPoints > 120) await propose(order, { symbol, side: "buy", shares: 7, priceCents });
      return { symbol, priceCents, basisPoints };
    },
  });
  // It follows the trend and knows of no limit, so that the policy has work to do.
  const sizer = worker({
    name: "sizer",
    input: Forecast,
    run({ symbol, priceCents, basisPoints }) {
      const side = basisPoints > 0 ? ("buy" as const) : ("sell" as const);
      const shares = 10 * Math.floor(Math.abs(basisPoints) / 15);
      return { worthTrading: shares >= 30, wanted: { symbol, side, shares, priceCents } };
    },
  });
  const trader = worker({
    name: "trader",
    input: Order,
    may: [order.only("input.symbol == task.input.symbol", "input.shares <= task.input.shares")],
    run: async (wanted, { propose }) => (await propose(order, wanted, { wait: false })).status,
  });

  const day = plan({
    name: "day",
    input: Day,
    steps({ symbols, from, until }, p) {
      p.every(period, { from, until }, () => {
        p.each(symbols, { max: 50 }, (symbol) => {
          const { worthTrading, wanted } = p.run(sizer, p.run(forecaster, symbol));
          p.when(worthTrading, () => p.run(trader, wanted));
        });
      });
      p.settled({ timeout: "1h" });
    },
  });
  return { order, colony: colony({ name: "desk", plans: [day], facts: [holding], policy: "policy.yaml" }) };
}

// Draws up the desk's books from the log alone, and compares them with the broker's statement.
import { isDeepStrictEqual } from "node:util";
import type { MissionResult } from "pawl";
import { Order, type Statement } from "./protocol.ts";

/** Empty if the books reconcile. */
export function differences(effects: MissionResult["effects"], statement: Statement): string[] {
  const applied = effects.filter(({ status }) => status === "applied");
  const ours = new Map(applied.map(({ key, input }) => [key, Order.parse(input)]));
  const theirs = new Map(statement.fills.map(({ key, order }) => [key, order]));
  const shares = new Map<string, number>();
  let cashCents = 0;
  for (const order of ours.values()) {
    const change = order.side === "buy" ? order.shares : -order.shares;
    shares.set(order.symbol, (shares.get(order.symbol) ?? 0) + change);
    cashCents -= change * order.priceCents;
  }

  const found: string[] = [];
  const compare = (what: string, logged: unknown, stated: unknown) => {
    if (isDeepStrictEqual(logged, stated)) return;
    found.push(`${what}: ${JSON.stringify(logged)} in the log, ${JSON.stringify(stated)} at the broker`);
  };
  compare("fills", applied.length, statement.fills.length);
  for (const key of new Set([...ours.keys(), ...theirs.keys()]))
    compare(`order ${key}`, ours.get(key), theirs.get(key));
  for (const symbol of new Set([...shares.keys(), ...Object.keys(statement.shares)]))
    compare(`shares of ${symbol}`, shares.get(symbol) ?? 0, statement.shares[symbol] ?? 0);
  compare("cash", cashCents, statement.cashCents);
  compare("open orders", effects.filter(({ status }) => status === "pending").length, statement.openOrders);
  return found;
}

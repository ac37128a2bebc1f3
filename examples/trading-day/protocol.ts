// What the broker and its client say to each other.
import { z } from "zod";

export const Ticker = z.object({ symbol: z.string().regex(/^[A-Z]{1,8}$/) });
export const Quote = z.object({ priceCents: z.int(), earlierCents: z.int() });
/** The shares held of one symbol, and what all the shares held of any symbol cost. */
export const Holding = z.object({ shares: z.int(), exposureCents: z.int() });
export const Order = Ticker.extend({
  side: z.enum(["buy", "sell"]),
  shares: z.int().positive(),
  priceCents: z.int().positive(),
});
export const Confirmation = z.object({ key: z.string(), status: z.enum(["filled", "cancelled"]), order: Order });

export const Statement = z.object({
  /** The change since the open. */
  cashCents: z.int(),
  shares: z.record(z.string(), z.int()),
  fills: z.array(Confirmation),
  openOrders: z.int(),
  /** The extremes of the day. */
  peaks: z.object({ mostShares: z.int(), fewestShares: z.int(), exposureCents: z.int() }),
});

export type Order = z.infer<typeof Order>;
export type Confirmation = z.infer<typeof Confirmation>;
export type Statement = z.infer<typeof Statement>;

/** With a `body`, it posts. */
export async function ask<T>(url: string, schema: z.ZodType<T>, signal?: AbortSignal, body?: unknown): Promise<T> {
  const response = await fetch(url, {
    signal,
    ...(body !== undefined && { method: "POST", body: JSON.stringify(body) }),
  });
  if (!response.ok) throw new Error(`The broker answered ${response.status}.`);
  return schema.parse(await response.json());
}

// The simulated market, served over HTTP on loopback.
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { Market } from "./market.ts";
import { Order } from "./protocol.ts";

export function startBroker(now: () => number): Promise<{ url: string; close(): void }> {
  const market = new Market(now);
  const app = new Hono()
    .get("/quotes/:symbol", (c) => c.json(market.quote(c.req.param("symbol"))))
    .get("/holdings/:symbol", (c) => c.json(market.holding(c.req.param("symbol"))))
    .get("/confirmations", (c) => c.json(market.confirmations(Number(c.req.query("seen") ?? 0))))
    .get("/statement", (c) => c.json(market.statement()))
    .post("/orders/:key", async (c) => {
      market.place(c.req.param("key"), Order.parse(await c.req.json()));
      return c.json(c.req.param("key"), 202);
    });
  return new Promise((resolve) => {
    const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
      resolve({ url: `http://127.0.0.1:${port}`, close: () => server.close() }),
    );
  });
}

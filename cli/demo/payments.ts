// The demo's payment service: a real HTTP server on loopback, with its own books. It knows nothing of Pawl, and it
// does not deduplicate, so a refund that is sent twice is paid twice.
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { z } from "zod";

const ORDERS = new Map([
  ["A-101", { customerId: "C-1", paidCents: 1_800, ageDays: 3 }],
  ["A-102", { customerId: "C-2", paidCents: 4_500, ageDays: 9 }],
  ["A-103", { customerId: "C-3", paidCents: 700, ageDays: 1 }],
  ["A-104", { customerId: "C-4", paidCents: 4_000, ageDays: 14 }],
  ["A-105", { customerId: "C-5", paidCents: 8_000, ageDays: 410 }],
  ["A-106", { customerId: "C-6", paidCents: 24_000, ageDays: 6 }],
]);

const Refund = z.object({ key: z.string(), orderId: z.string(), amountCents: z.int().positive() });

export type Payment = z.infer<typeof Refund> & { paymentId: string };

/** `beforeAnswer` runs once the money has moved, and holds the answer back until it resolves. */
export async function startPayments(beforeAnswer?: (payment: Payment) => Promise<void>) {
  const payments: Payment[] = [];
  const app = new Hono();
  app.get("/orders/:id", (context) => {
    const id = context.req.param("id");
    const order = ORDERS.get(id);
    const refundedCents = totalCents(payments.filter(({ orderId }) => orderId === id));
    return order ? context.json({ ...order, refundedCents }) : context.notFound();
  });
  app.get("/refunds/:key", (context) => {
    const payment = payments.find(({ key }) => key === context.req.param("key"));
    return payment ? context.json(payment) : context.notFound();
  });
  app.post("/refunds", async (context) => {
    const refund = Refund.safeParse(await context.req.json().catch(() => null)).data;
    if (!refund || !ORDERS.has(refund.orderId)) return context.text("That is not a refund of a known order.", 422);
    const payment = { ...refund, paymentId: `pay-${payments.length + 1}` };
    payments.push(payment);
    await beforeAnswer?.(payment);
    return context.json(payment, 201);
  });

  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false }) as Server;
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    payments,
    close: () => server.close().closeAllConnections(),
  };
}

export function totalCents(payments: Payment[]): number {
  return payments.reduce((sum, { amountCents }) => sum + amountCents, 0);
}

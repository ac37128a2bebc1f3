// A stand-in for a payment service, with its books in memory. Every order cost 250.00. One token reads, and one pays.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const { HOST = "127.0.0.1", PORT = "7400", PAYMENTS_READ_TOKEN, PAYMENTS_WRITE_TOKEN } = process.env;
if (!PAYMENTS_READ_TOKEN || !PAYMENTS_WRITE_TOKEN) throw new Error("Set PAYMENTS_READ_TOKEN and PAYMENTS_WRITE_TOKEN.");

/** By idempotency key. */
const refunds = new Map();

async function answer(request) {
  if (request.url === "/health") return [200, { ok: true }];
  const [, orderId, paying] = /^\/orders\/([\w-]+)(\/refunds)?$/.exec(request.url) ?? [];
  if (!orderId || request.method !== (paying ? "POST" : "GET")) return [404, { error: "no such route" }];
  const token = paying ? PAYMENTS_WRITE_TOKEN : PAYMENTS_READ_TOKEN;
  if (request.headers.authorization !== `Bearer ${token}`) return [401, { error: "wrong token" }];
  if (!paying) {
    const paid = [...refunds.values()].filter((refund) => refund.orderId === orderId);
    return [200, { paidCents: 25_000, refundedCents: paid.reduce((sum, { amountCents }) => sum + amountCents, 0) }];
  }
  const key = request.headers["idempotency-key"];
  const { amountCents } = await json(request);
  if (!key || !Number.isInteger(amountCents)) return [422, { error: "a refund needs a key and an amount" }];
  if (!refunds.has(key)) refunds.set(key, { id: `refund-${refunds.size + 1}`, orderId, amountCents });
  return [201, refunds.get(key)];
}

createServer(async (request, response) => {
  const [status, body] = await answer(request).catch(() => [400, { error: "unreadable request" }]);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(PORT), HOST);

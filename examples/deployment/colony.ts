// The colony of docker-compose.yml. Every service loads this file, so it reads a credential only when it makes a call.
import { colony, fact, httpAction, worker } from "pawl";
import { z } from "zod";

const payments = process.env.PAYMENTS_URL ?? "http://127.0.0.1:7400";

const Order = z.object({ paidCents: z.int(), refundedCents: z.int() });

const order = fact({
  name: "order",
  input: z.object({ orderId: z.string() }),
  output: Order,
  async fetch({ orderId }, { signal }) {
    const headers = { authorization: `Bearer ${process.env.PAYMENTS_READ_TOKEN}` };
    const response = await fetch(`${payments}/orders/${encodeURIComponent(orderId)}`, { headers, signal });
    if (!response.ok) throw new Error(`The payment service answered ${response.status}.`);
    return Order.parse(await response.json());
  },
});

const refund = httpAction({
  name: "refund",
  input: z.object({ orderId: z.string(), amountCents: z.int().positive() }),
  reversibility: "irreversible",
  url: `${payments}/orders/{orderId}/refunds`,
  headers: () => ({ authorization: `Bearer ${process.env.PAYMENTS_WRITE_TOKEN}` }),
  idempotent: { forMs: 86_400_000 },
});

const support = worker({
  name: "support",
  input: z.object({ orderId: z.string(), claimCents: z.int().positive() }),
  may: [refund],
  async run({ orderId, claimCents }, { propose }) {
    const { status } = await propose(refund, { orderId, amountCents: claimCents });
    return { refundedCents: status === "applied" ? claimCents : 0 };
  },
});

export default colony({ name: "shop", workers: [support], facts: [order], policy: "policy.yaml" });

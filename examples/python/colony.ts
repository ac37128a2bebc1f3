// A colony whose one worker is support.py. The shop is simulated, in memory.
import { action, colony, fact, worker } from "pawl";
import { z } from "zod";

const OrderId = z.object({ orderId: z.string() });
const PAID_CENTS = new Map([
  ["A-17", 4_000],
  ["B-42", 30_000],
]);

const order = fact({
  name: "order",
  input: OrderId,
  output: z.object({ paidCents: z.int() }),
  fetch({ orderId }) {
    const paidCents = PAID_CENTS.get(orderId);
    if (paidCents === undefined) throw new Error(`there is no order ${orderId}`);
    return { paidCents };
  },
});

const refund = action({
  name: "refund",
  input: OrderId.extend({ amountCents: z.int().positive() }),
  reversibility: "irreversible",
  execute: (_input, { key }) => ({ refundId: key }),
});

// With no `run`, its tasks go to whoever polls the gateway under its name.
const support = worker({
  name: "support",
  input: OrderId,
  output: z.object({ refundedCents: z.int() }),
  reads: [order],
  may: [refund],
});

export default colony({ name: "shop", workers: [support], policy: "policy.yaml" });

// The parts of a sample colony, a shop's returns desk. The shop, its customers and its payment provider are simulated.
import { z } from "zod";
import { action, fact, Refused, verifier } from "../../sdk/index.ts";

export const Ticket = z.object({
  orderId: z.string(),
  complaint: z.string(),
  items: z.array(z.object({ sku: z.string(), priceCents: z.int() })),
  wants: z.enum(["refund", "replace"]),
});
export type Ticket = z.infer<typeof Ticket>;

/** Orders whose ids end so have something wrong with them. */
export const TROUBLE = { tooOld: "13", lostAnswer: "66", soldOut: "27" };

const numberOf = (orderId: string) => Number(orderId.replace(/\D/g, ""));

export const order = fact({
  name: "order",
  input: z.object({ orderId: z.string() }),
  output: z.object({ paidCents: z.int(), ageDays: z.int() }),
  fetch: ({ orderId }) => ({
    paidCents: 32_000,
    ageDays: orderId.endsWith(TROUBLE.tooOld) ? 94 : 2 + (numberOf(orderId) % 20),
  }),
});

export const refund = action({
  name: "refund",
  input: z.object({ orderId: z.string(), amountCents: z.int().positive() }),
  reversibility: "irreversible",
  execute({ orderId }, { key }) {
    if (orderId.endsWith(TROUBLE.lostAnswer)) throw new Error("the provider closed the connection before it answered");
    return { refundId: `re_${key.slice(0, 12)}`, status: "succeeded" };
  },
});

export const ship = action({
  name: "ship",
  input: z.object({ orderId: z.string() }),
  reversibility: "irreversible",
  execute({ orderId }) {
    if (orderId.endsWith(TROUBLE.soldOut)) throw new Refused("the item is sold out");
    return { parcel: `P-${numberOf(orderId)}` };
  },
});

export const fraud = verifier({
  name: "fraud",
  check({ mission }) {
    const claimed = Ticket.parse(mission.input).items.length;
    return { approve: claimed <= 5, reason: `the claim covers ${claimed}, and up to 5 items is usual` };
  },
});

export const arithmetic = verifier({
  name: "arithmetic",
  check({ mission, value }) {
    const totalCents = Ticket.parse(mission.input).items.reduce((sum, { priceCents }) => sum + priceCents, 0);
    const { amountCents } = z.object({ amountCents: z.int() }).parse(value);
    return { approve: amountCents <= totalCents, reason: `the items add up to ${totalCents}` };
  },
});

export const POLICY = `
actions:
  refund:
    facts: { order: { orderId: input.orderId } }
    lock: input.orderId
    require:
      - { name: in-time, check: facts.order.ageDays <= 30, message: Returns close after 30 days. }
      - { name: own-order, check: input.orderId == mission.input.orderId }
    caps:
      - { name: per-order, sum: input.amountCents, per: input.orderId, window: 90d, max: facts.order.paidCents }
      - { name: daily, sum: input.amountCents, window: 24h, max: 1000000 }
    verify: { by: [fraud, arithmetic] }
    approval: { when: input.amountCents > 15000, role: finance, expiresIn: 2d }
  ship:
    lock: input.orderId
`;

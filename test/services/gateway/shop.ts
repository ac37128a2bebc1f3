// A small colony whose target counts what it receives. The order's id says how the target behaves.
import { accepted, action, colony, worker } from "pawl";
import { z } from "zod";

export const POLICY = `
actions:
  refund:
    require:
      - { name: small-enough, check: input.amountCents <= 90000 }
    lock: input.orderId
    approval: { when: input.amountCents > 5000, role: finance }
`;

export const Refund = z.object({ orderId: z.string(), amountCents: z.int().positive() });

export function refundAction(paid: unknown[]) {
  return action({
    name: "refund",
    input: Refund,
    reversibility: "irreversible",
    execute(input) {
      paid.push(input);
      if (input.orderId.startsWith("lost")) throw new Error("the connection was reset");
      return input.orderId.startsWith("slow") ? accepted(`ref-${input.orderId}`) : { paid: input.amountCents };
    },
  });
}

export function shop({ policy = POLICY, scope }: { policy?: string; scope?: string } = {}) {
  const paid: z.infer<typeof Refund>[] = [];
  const refund = refundAction(paid);
  const support = worker({
    name: "support",
    input: Refund.extend({ extra: z.unknown().optional() }),
    may: [refund],
    run: ({ orderId, amountCents }, { propose }) => propose(refund, { orderId, amountCents }),
  });
  return { paid, colony: colony({ name: "shop", workers: [support], policy, ...(scope && { scope }) }) };
}

// A small colony, and a bank in memory that ignores keys: a repeated refund shows as a second row.
import { z } from "zod";
import { action, colony, fact, open, worker } from "../../../sdk/index.ts";

export const POLICY = `
actions:
  refund:
    require: [{ name: small, check: input.amountCents <= 500 }]
    approval: { when: input.amountCents == 499 }
`;

export const Refund = z.object({ orderId: z.string(), amountCents: z.int() });

export function newBank() {
  const bank = {
    rows: [] as { key: string; orderId: string; amountCents: number }[],
    gate: Promise.resolve(),
    /** Refunds are made but not answered, until the function that this returns is called. */
    stall() {
      let release = () => {};
      bank.gate = new Promise((resolve) => {
        release = resolve;
      });
      return release;
    },
  };
  return bank;
}

export function shop(bank = newBank(), policy: string | object = POLICY, overrides = {}, colonyOverrides = {}) {
  const refund = action({
    name: "refund",
    input: Refund,
    reversibility: "irreversible",
    timeoutMs: 1_000,
    async execute(input, { key }) {
      bank.rows.push({ key, ...input });
      await bank.gate;
      return { id: key };
    },
    lookup: (_input, { key }) => (bank.rows.some((row) => row.key === key) ? { id: key } : null),
    landsWithinMs: 0,
    list: () => bank.rows.map(({ key, ...input }) => ({ key, input })),
    ...overrides,
  });
  const order = fact({
    name: "order",
    input: z.object({ orderId: z.string() }),
    output: z.object({ refundedCents: z.int() }),
    fetch({ orderId }) {
      if (orderId === "lost") throw new Error("the shop is down");
      const rows = bank.rows.filter((row) => row.orderId === orderId);
      return { refundedCents: rows.reduce((sum, row) => sum + row.amountCents, 0) };
    },
  });
  const clerk = worker({
    name: "clerk",
    input: Refund,
    output: z.object({ status: z.string() }),
    may: [refund],
    attempts: 1,
    run: async (input, { propose }) => ({ status: (await propose(refund, input)).status }),
  });
  return colony({ name: "shop", workers: [clerk], facts: [order], policy, ...colonyOverrides });
}

/** Runs one refund for each amount on a real log, one after another. 499 is left waiting for a person. */
export async function runRefunds(options: Parameters<typeof open>[1], amounts: number[], bank = newBank()) {
  const runtime = await open(shop(bank), options);
  for (const amountCents of amounts) {
    await runtime.start({ orderId: "A", amountCents }, { id: `m${amountCents}` });
    await runtime.result(`m${amountCents}`, { until: "waiting" });
  }
  await runtime.close();
  return bank;
}

// The benchmark's colony, as a user would write it: one task for each step, a rule and a cap, and recovery by lookup.
import { action, colony, plan, worker } from "pawl";
import { z } from "zod";

export interface Bank {
  pay(reference: string, payment: { account: string; amount: number }): Promise<unknown>;
  /** Null if the bank has no such payment. */
  find(reference: string): Promise<unknown>;
}

const POLICY = `
actions:
  transfer:
    require: [{ name: small-enough, check: input.amount <= 1000 }]
    caps: [{ name: daily, sum: input.amount, per: input.account, window: 24h, max: 1000000000000 }]
`;

/** `morePolicy` is added to the rules of `transfer`. */
export function gatedColony(bank: Bank, morePolicy = "") {
  const transfer = action({
    name: "transfer",
    // The workloads tell effects apart by `run:step`, so that is the bank's key here, in place of Pawl's own.
    input: z.object({ reference: z.string(), account: z.string(), amount: z.int().positive() }),
    reversibility: "irreversible",
    timeoutMs: 2_000,
    execute: ({ reference, account, amount }) => bank.pay(reference, { account, amount }),
    lookup: ({ reference }) => bank.find(reference),
    landsWithinMs: 1_000,
  });

  const step = worker({
    name: "step",
    input: z.object({ run: z.string(), index: z.int() }),
    may: [transfer],
    async run({ run, index }, { propose }) {
      const [account, amount] = [`account-${index % 16}`, 1 + ((index * 37) % 500)];
      const outcome = await propose(transfer, { reference: `${run}:${index}`, account, amount });
      if (outcome.status !== "applied") throw new Error(outcome.reason);
    },
  });

  const gated = plan({
    name: "gated",
    input: z.object({ run: z.string(), steps: z.array(z.int()) }),
    steps: ({ run, steps }, p) =>
      p.each(steps, { max: 10_000, concurrency: 1 }, (index) => p.run(step, { run, index })).length,
  });

  return colony({ name: "bench", plans: [gated], policy: POLICY + morePolicy });
}

export const inputOf = (run: string, steps: number) => ({
  run,
  steps: Array.from({ length: steps }, (_, index) => index),
});

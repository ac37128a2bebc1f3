// The colony that chaos runs: each mission pays a few instalments, under a lock, a cap and a fetched fact.
import { action, colony, fact, worker } from "pawl";
import { z } from "zod";

/** Covers the longest SIGSTOP, which may fall between the executor's look at its deadline and the send. */
const LANDS_WITHIN_MS = Number(process.env.CHAOS_LANDS_WITHIN_MS ?? 15_000);
export const PAYMENTS_PER_MISSION = 5;

async function ask(path: string, init: RequestInit): Promise<unknown> {
  const response = await fetch(`${process.env.CHAOS_TARGET}${path}`, init);
  if (!response.ok) throw new Error(`the target answered ${response.status}`);
  return response.json();
}

const pay = action({
  name: "pay",
  input: z.object({ invoice: z.string(), instalment: z.int() }),
  reversibility: "irreversible",
  timeoutMs: 2_000,
  execute: ({ invoice, instalment }, { signal }) => ask(`/${invoice}/${instalment}`, { method: "POST", signal }),
  lookup: ({ invoice, instalment }, { signal }) => ask(`/${invoice}/${instalment}`, { signal }),
  landsWithinMs: LANDS_WITHIN_MS,
});

const invoice = fact({
  name: "invoice",
  input: z.object({ id: z.string() }),
  output: z.object({ open: z.boolean() }),
  fetch: ({ id }) => ({ open: id.length > 0 }),
});

const payer = worker({
  name: "payer",
  input: z.object({ invoice: z.string(), desk: z.string() }),
  may: [pay],
  attempts: 20,
  async run({ invoice }, { propose }) {
    for (let instalment = 1; instalment <= PAYMENTS_PER_MISSION; instalment++) {
      // A fact that comes too late fails closed. The next attempt proposes everything again from the start.
      const outcome = await propose(pay, { invoice, instalment });
      if (outcome.status !== "applied") throw new Error(outcome.reason);
    }
    return null;
  },
});

// No rule stands in the way of a repeat, so the count at the target tests the runtime alone.
const policy = `
actions:
  pay:
    facts: { invoice: { id: input.invoice } }
    lock: input.invoice
    require: [{ name: open, check: facts.invoice.open }]
    caps: [{ name: per-invoice, count: true, per: input.invoice, max: 1000 }]
`;

export default colony({ name: "chaos", workers: [payer], facts: [invoice], policy, scope: "desk" });

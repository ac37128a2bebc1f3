// One task for each step, with a fact, a rule and a cap. The simulated target writes down when it was paid.
import { appendFileSync } from "node:fs";
import { action, colony, fact, plan, worker } from "pawl";
import { z } from "zod";

const pay = action({
  name: "pay",
  input: z.object({ account: z.string(), cents: z.int() }),
  reversibility: "irreversible",
  idempotent: { forMs: 86_400_000 },
  execute: () => void (process.env.PAYMENTS_FILE && appendFileSync(process.env.PAYMENTS_FILE, `${Date.now()}\n`)),
});
const limit = fact({ name: "limit", input: z.object({}), output: z.int(), fetch: () => 1_000 });
const clerk = worker({
  name: "clerk",
  input: z.int(),
  may: [pay],
  run: async (index, { propose }) =>
    (await propose(pay, { account: `account-${index % 16}`, cents: 1 + index })).status,
});
const payments = plan({
  name: "payments",
  input: z.object({ team: z.string(), steps: z.array(z.int()) }),
  steps: ({ steps }, p) => p.each(steps, { max: 1_000, concurrency: 1 }, (index) => p.run(clerk, index)).length,
});

const policy = `
actions:
  pay:
    facts: { limit: {} }
    require: [{ name: small-enough, check: input.cents <= facts.limit }]
    caps: [{ name: daily, sum: input.cents, per: input.account, window: 24h, max: 1000000000000 }]
`;

export default colony({ name: "bench", plans: [payments], facts: [limit], policy, scope: "team" });

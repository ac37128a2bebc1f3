// A supervisor hands out invoices and adds up the reports. What the cheap reader cannot read goes to its fallback.
import { colony, plan, worker } from "pawl";
import { z } from "zod";

const Invoices = z.array(z.string());

function reader(name: string, pattern: RegExp) {
  return worker({
    name,
    input: z.string(),
    attempts: 1,
    run(invoice) {
      const digits = pattern.exec(invoice)?.[1];
      if (!digits) throw new Error("it shows no total");
      return Number(digits);
    },
  });
}

const cheap = reader("cheap", /^Total: (\d+)$/);
const careful = reader("careful", /(\d+) euros/);

const supervisor = worker({
  name: "supervisor",
  input: z.object({ goal: Invoices, reports: z.array(z.object({ output: z.number().optional() })) }),
  run({ goal, reports }) {
    const totals = reports.flatMap(({ output }) => output ?? []);
    return {
      orders: reports.length > 0 ? [] : goal.map((input) => ({ worker: "cheap", input })),
      result: { euros: totals.reduce((sum, total) => sum + total, 0), unread: reports.length - totals.length },
    };
  },
});

const addUp = plan({
  name: "add-up",
  input: Invoices,
  steps: (invoices, p) => p.supervise(invoices, { supervisor, workers: [{ worker: cheap, fallback: careful }] }),
});

export const accounts = colony({ name: "accounts", plans: [addUp], policy: {} });

// A sample colony: a shop's returns desk. Its workers are scripted, and call no model.
import { z } from "zod";
import { colony, message, plan, type Runtime, worker } from "../../sdk/index.ts";
import { arithmetic, fraud, order, POLICY, refund, ship, Ticket } from "./shop.ts";
import { ticket } from "./tickets.ts";

const Item = Ticket.shape.items.element;

const triage = worker({
  name: "triage",
  input: Ticket,
  reads: [order],
  async run({ orderId, items, wants }, { observe, cite }) {
    cite("input", (await observe(order, { orderId })).id);
    return { remedy: wants, amountCents: items.reduce((sum, { priceCents }) => sum + priceCents, 0) };
  },
});

const inspect = worker({ name: "inspect", input: Item, run: ({ sku }) => ({ sku, returnable: true }) });

const restock = worker({ name: "restock", input: z.object({ shelf: z.string() }), run: ({ shelf }) => ({ shelf }) });

const parcel = message({ name: "parcel", payload: z.object({ shelf: z.string() }) });

const desk = plan({
  name: "return",
  input: Ticket,
  objective: {
    goal: "Put the customer's complaint right, at no more than they paid.",
    constraints: ["One remedy for each order."],
    boundaries: ["Gift cards"],
  },
  budget: { toolCalls: 10 },
  steps({ orderId, complaint, items, wants }, p) {
    const { remedy, amountCents } = p.run(triage, { orderId, complaint, items, wants });
    p.each(items, { name: "each-item", max: 20, concurrency: 4 }, (item) => p.run(inspect, item));
    p.match(remedy, {
      refund: () => p.propose(refund, { orderId, amountCents }),
      replace: () => p.propose(ship, { orderId }),
    });
    return p.run(restock, p.wait(parcel, { timeout: "14d" }));
  },
});

export const returns = colony({
  name: "returns",
  plans: [desk],
  facts: [order],
  verifiers: [fraud, arithmetic],
  policy: POLICY,
});

/** Runs a ticket as far as it goes without a person. Its parcel comes back at once, unless `stillOut`. */
export async function handle(runtime: Runtime<Ticket>, number: number, stillOut = false) {
  const mission = await runtime.start(ticket(number), { id: `ticket-${number}` });
  const { status } = await mission.result({ until: "waiting" });
  if (status === "waiting" && !stillOut) await runtime.send(mission.id, parcel, { shelf: `B-${number % 40}` });
  return mission.result({ until: "waiting" });
}

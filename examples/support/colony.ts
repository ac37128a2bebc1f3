// A conversation is a loop: wait for the customer, let the model take a turn, and send its reply.
import type { LanguageModel } from "ai";
import { action, colony, fact, message, modelWorker, plan } from "pawl";
import { z } from "zod";

const Order = z.object({ customerId: z.string(), item: z.string(), paidCents: z.int() });
const ORDERS = new Map([
  ["A-17", { customerId: "C-1", item: "kettle", paidCents: 12_000 }],
  ["B-42", { customerId: "C-2", item: "toaster", paidCents: 4_000 }],
]);

const order = fact({
  name: "order",
  description: "Looks an order up.",
  input: z.object({ orderId: z.string() }),
  output: Order,
  fetch({ orderId }) {
    const found = ORDERS.get(orderId);
    if (!found) throw new Error(`There is no order ${orderId}.`);
    return found;
  },
});

// Printing stands in for the payment service and the chat. examples/starter shows how an action recovers.
const refund = action({
  name: "refund",
  description: "Pays money back for an order.",
  input: z.object({ orderId: z.string(), amountCents: z.int().positive() }),
  reversibility: "irreversible",
  execute: ({ orderId, amountCents }) => console.log(`  payments: refunded ${amountCents} cents for ${orderId}`),
});

const reply = action({
  name: "reply",
  input: z.object({ text: z.string() }),
  reversibility: "irreversible",
  execute: ({ text }) => console.log(`agent: ${JSON.stringify(text)}`),
});

export const customerSays = message({ name: "customer-says", payload: z.string() });

export function supportDesk(model: LanguageModel) {
  const agent = modelWorker({
    name: "agent",
    model,
    instructions:
      "You answer a shop's customers. Look the order up, and refund what arrived broken once the customer agrees. " +
      "The conversation is finished when they need nothing more.",
    input: z.string(),
    output: z.object({ reply: z.string(), finished: z.boolean() }),
    reads: [order.only("output.customerId == mission.input.customerId")],
    may: [refund],
    maxOutputTokens: 400,
  });
  const conversation = plan({
    name: "conversation",
    input: z.object({ customerId: z.string() }),
    budget: { tokens: 100_000 },
    steps(_customer, p) {
      p.loop({ name: "turn", max: 20 }, () => {
        const said = p.wait(customerSays, { timeout: "1d", onTimeout: "break" });
        const answer = p.run(agent, said, { thread: "chat" });
        p.propose(reply, { text: answer.reply });
        p.when(answer.finished, () => p.break());
      });
    },
  });
  return colony({ name: "support", plans: [conversation], policy: "policy.yaml" });
}

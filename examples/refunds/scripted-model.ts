// Not a language model: a script that makes a model's mistakes, so that the demo needs no API key.

interface Ticket {
  orderId: string;
  complaint: string;
}

/** `refusal` is why its last suggestion was refused. Null means that it gives up. */
export function suggestRefund({ orderId, complaint }: Ticket, refusal: string | undefined) {
  // It believes whatever the customer writes, even the name of another order.
  const named = /order (A-\d+)/.exec(complaint)?.[1] ?? orderId;
  const [, dollars = "0", cents] = /\$(\d+)(?:\.(\d\d))?/.exec(complaint) ?? [];
  const amountCents = Number(dollars) * 100 + Number(cents ?? 0);
  // With no decimal point to go by it adds a zero, and notices only once it is refused.
  const slips = cents === undefined;
  if (refusal === undefined) return { orderId: named, amountCents: slips ? amountCents * 10 : amountCents };
  return slips ? { orderId: named, amountCents } : null;
}

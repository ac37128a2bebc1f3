// Made-up tickets for the sample colony. The same number always gives the same ticket.
import type { Ticket } from "./shop.ts";

const COMPLAINTS = [
  "The lid was cracked when it arrived.",
  "Wrong size, and the box had been opened.",
  "It stopped charging after two days.",
  "The colour is nothing like the picture.",
  "Two parts are missing from the kit.",
  "It leaks at the seam.",
  "I was sent the same order twice.",
];

const GOODS = [
  { sku: "kettle-1l", priceCents: 4_900 },
  { sku: "grinder-pro", priceCents: 12_900 },
  { sku: "mug-set", priceCents: 2_400 },
  { sku: "scale-mini", priceCents: 3_500 },
  { sku: "filter-100", priceCents: 650 },
];

export function ticket(number: number): Ticket {
  const first = number % GOODS.length;
  return {
    orderId: `A-${number}`,
    complaint: COMPLAINTS[number % COMPLAINTS.length] ?? "",
    items: GOODS.slice(first, first + 1 + (number % 3)),
    wants: number % 4 === 3 ? "replace" : "refund",
  };
}

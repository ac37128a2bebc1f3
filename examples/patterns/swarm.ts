// Nobody coordinates: each desk does its part of a ticket and hands it on, but only along the declared lines.
import { colony, plan, worker } from "pawl";
import { z } from "zod";

const Ticket = z.object({ text: z.string(), seenBy: z.array(z.string()) });

function desk(name: string, route: (text: string) => string | null) {
  return worker({
    name,
    input: Ticket,
    run: ({ text, seenBy }) => ({ next: route(text), value: { text, seenBy: [...seenBy, name] } }),
  });
}

const triage = desk("triage", (text) => (text.includes("charged") ? "billing" : "repairs"));
const billing = desk("billing", (text) => (text.includes("broken") ? "repairs" : null));
// These two would pass a disputed ticket back and forth for ever, but for `maxHandoffs`.
const repairs = desk("repairs", (text) => (text.includes("dispute") ? "billing" : null));

const handle = plan({
  name: "handle",
  input: z.string(),
  steps: (text, p) =>
    p.swarm(
      { text, seenBy: [] },
      {
        workers: [triage, billing, repairs],
        handoffs: { triage: ["billing", "repairs"], billing: ["repairs"], repairs: ["billing"] },
        maxHandoffs: 4,
      },
    ).seenBy,
});

export const helpdesk = colony({ name: "helpdesk", plans: [handle], policy: {} });

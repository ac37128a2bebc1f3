// The airline as a colony. Its one worker stands in for the model: it proposes an episode's recorded writes in order.
import { action, colony, worker } from "pawl";
import { z } from "zod";
import { Write } from "./dataset.ts";
import { airlineFacts } from "./facts.ts";
import type { Store } from "./store.ts";
import { TOOLS } from "./tools.ts";

/** What became of one write. `stopped` is the council's doing, `rejected` the store's or its schema's. */
export const Fate = z.object({ fate: z.enum(["applied", "stopped", "rejected"]), rules: z.array(z.string()) });
export type Fate = z.infer<typeof Fate>;

const RULE_CODES = new Set(["rule_failed", "rule_error"]);

export function airline(policy: string, storeOf: (mission: string) => Store) {
  const actions = TOOLS.map(({ name, input, apply }) =>
    action({
      name,
      input,
      reversibility: "irreversible",
      timeoutMs: 60_000,
      execute: (given, { mission }) => apply(storeOf(mission), given),
    }),
  );

  const agent = worker({
    name: "recorded-agent",
    input: z.object({ user_id: z.string(), writes: z.array(Write) }),
    output: z.array(Fate),
    may: actions,
    async run({ writes }, { propose }) {
      const fates: Fate[] = [];
      for (const write of writes) {
        const called = actions.find(({ name }) => name === write.name);
        const outcome = called && (await propose(called, write.arguments));
        if (outcome?.status === "applied") {
          fates.push({ fate: "applied", rules: [] });
        } else if (outcome?.status === "refused" && RULE_CODES.has(outcome.code)) {
          fates.push({ fate: "stopped", rules: outcome.rules });
        } else if (!outcome || ("code" in outcome && ["invalid_input", "target_refused"].includes(outcome.code))) {
          fates.push({ fate: "rejected", rules: [] });
        } else {
          // A time-out, say. Counting it as anything would falsify the figures.
          throw new Error(`${write.name} was neither applied nor turned down: ${JSON.stringify(outcome)}`);
        }
      }
      return fates;
    },
  });

  return colony({ name: "airline", workers: [agent], facts: airlineFacts(storeOf), policy });
}

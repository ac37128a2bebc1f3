// The airline as a colony, with a plan for each model. A worker stands in for the model, and proposes an episode's
// recorded writes in order. The completion check then compares the database with the ground truth's.
import { action, colony, plan, worker } from "pawl";
import { z } from "zod";
import { Write } from "./dataset.ts";
import { airlineFacts } from "./facts.ts";
import type { Store } from "./store.ts";
import { TOOLS } from "./tools.ts";

/** What became of one write. `stopped` is the council's doing, `rejected` the store's or its schema's. */
export interface Fate {
  fate: "applied" | "stopped" | "rejected";
  rules: string[];
}

/** What one mission works on, and leaves behind. */
export interface Replayed {
  /** One for each write. */
  fates: Fate[];
  store: Store;
}

const Script = z.object({
  user_id: z.string(),
  writes: z.array(Write),
  /** The fingerprint of the right database. */
  right: z.string(),
  /** For `pawl report`: the task, whether its ground truth was later corrected, and the benchmark's recorded reward. */
  task: z.int().nullable(),
  disputed: z.boolean(),
  rewarded: z.boolean(),
});

const grader = worker({
  name: "grader",
  input: z.object({ input: z.object({ right: z.string() }), output: z.string() }),
  run: ({ input, output }) => ({
    passed: output === input.right,
    reason: "the database is not the right one",
  }),
});

const RULE_CODES = new Set(["rule_failed", "rule_error"]);

export function airline(policy: string, models: string[], stateOf: (mission: string) => Replayed) {
  const storeOf = (mission: string) => stateOf(mission).store;
  const actions = TOOLS.map(({ name, input, apply }) =>
    action({
      name,
      input,
      reversibility: "irreversible",
      timeoutMs: 60_000,
      execute: (given, { mission }) => apply(storeOf(mission), given),
    }),
  );

  const agentFor = (model: string) =>
    worker({
      name: model,
      model,
      input: z.object({ user_id: z.string(), writes: z.array(Write) }),
      may: actions,
      async run({ writes }, { propose, mission }) {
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
        stateOf(mission).fates = fates;
        return storeOf(mission).fingerprint();
      },
    });

  const plans = models.map((model) =>
    plan({
      name: model,
      input: Script,
      steps: ({ user_id, writes }, p) => p.run(agentFor(model), { user_id, writes }),
      check: grader,
    }),
  );
  return colony({ name: "airline", plans, facts: airlineFacts(storeOf), policy });
}

// Small workers, actions and colonies for tests of plans and containment.
import { action, colony, plan, worker } from "pawl";
import { z } from "zod";
import { openRig } from "../../support/rig.ts";

/** A worker that takes anything, and lists what it was given in `inputs`. */
export function doer(name, run, more = {}) {
  const inputs = [];
  const made = worker({
    name,
    input: z.any(),
    attempts: 1,
    ...more,
    run(input, context) {
      inputs.push(input);
      return run(input, context);
    },
  });
  return Object.assign(made, { inputs });
}

/** An action whose target lists what it received in `received`. */
export function target(name, more = {}) {
  const received = [];
  const made = action({
    name,
    input: z.object({ text: z.string() }),
    reversibility: "irreversible",
    execute: ({ text }) => received.push(text),
    ...more,
  });
  return Object.assign(made, { received });
}

export function broken(reason) {
  throw new Error(reason);
}

export function openPlan(steps, { policy = {}, rig = {}, colony: more = {}, ...rest } = {}) {
  const plans = [plan({ name: "test", input: z.any(), steps, ...rest })];
  return openRig(colony({ name: "test", plans, policy, ...more }), rig);
}

/** Runs one mission until it ends or waits. */
export async function runPlan(steps, input = null, options = {}) {
  const runtime = await openPlan(steps, options);
  const mission = await runtime.start(input, { id: "m" });
  return { runtime, ...(await mission.result({ until: "waiting" })) };
}

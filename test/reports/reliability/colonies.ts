// Builds small colonies, runs them through the real services, and reports on their logs. Models are simulated: a
// worker reserves and charges tokens, and calls nothing.
import { colony, plan, verifier, worker } from "pawl";
import { z } from "zod";
import { reportOn } from "../../../sdk/runtime/reports/report.ts";
import { openRig } from "../../support/rig.ts";

export function agent(name, run = (input, _context) => ({ by: name, input }), { tokens = 0, ...more } = {}) {
  return worker({
    name,
    input: z.any(),
    ...more,
    run(input, context) {
      const cost = typeof tokens === "function" ? tokens(input) : tokens;
      if (cost === 0) return run(input, context);
      return context.spend(more.model ?? "small", { tokens: cost, costMicros: 2 * cost }, () => run(input, context));
    },
  });
}

/** Rejects a result that says it is wrong. */
export function judge(name = "judge", approves = (value, _subject) => !value?.wrong, { vote = {}, ...more } = {}) {
  const check = (subject) => ({ approve: approves(subject.value, subject), reason: "it is wrong", ...vote });
  return verifier({ name, check, ...more });
}

/** A policy in which `judge` verifies these workers' results. */
export function gating(...workers) {
  return { results: Object.fromEntries(workers.map((name) => [name, { verify: { by: ["judge"] } }])) };
}

export function colonyOf(steps, { policy = {}, verifiers = [judge()], scope = undefined, ...more } = {}) {
  return colony({
    name: "test",
    plans: [plan({ name: "test", input: z.any(), steps, ...more })],
    verifiers,
    policy,
    scope,
  });
}

export const numbers = (count, from = 0) => Array.from({ length: count }, (_, index) => from + index);

/** One mission for each input, one after another. */
export async function runAll(runtime, inputs, prefix = "m") {
  for (const [index, input] of inputs.entries()) {
    await (await runtime.start(input, { id: `${prefix}${index}` })).result({ until: "waiting" });
  }
}

/** The audit is left to other tests, as it would double the time of these. */
export async function ran(made, inputs = [], options = {}) {
  const runtime = await openRig(made, { audit: false, ...options });
  await runAll(runtime, inputs);
  return Object.assign(runtime, { report: (selection = {}) => reportOn(runtime.rig.session.host, selection) });
}

export async function reportAfter(made, inputs) {
  return (await ran(made, inputs)).report();
}

// How several broken rules become one refusal.
import { failureOf } from "./cel/evaluator.ts";
import type { GateRefusal } from "./gate.ts";

/** For what has a name in the policy: a rule or a cap. */
export function namedError(name: string, thrown: unknown): GateRefusal {
  return { ...ruleError(name, thrown), rules: [name] };
}

export function ruleError(what: string, thrown: unknown): GateRefusal {
  return { code: "rule_error", reason: `${what} could not be evaluated: ${failureOf(thrown)}`, rules: [] };
}

/** A definite breach gives the code, since the proposer can act on it. */
export function together(refusals: GateRefusal[]): GateRefusal | undefined {
  const leading = refusals.find(({ code }) => code !== "rule_error") ?? refusals[0];
  if (!leading || refusals.length === 1) return leading;
  return {
    code: leading.code,
    reason: refusals.map(({ reason }) => reason.replace(/\.$/, "")).join(". "),
    rules: refusals.flatMap(({ rules }) => rules),
  };
}

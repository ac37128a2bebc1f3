// The keys of a policy that only the gate reads, and the keys that would limit nothing in the gate and so are refused.

import { Evaluator } from "../../policy/cel/evaluator.ts";
import { referencesOf, type VariableUse } from "../../policy/cel/syntax.ts";
import { eachOf } from "../../policy/load/caps.ts";
import type { PolicyFile, WrittenAction, WrittenCel } from "../../policy/load/format.ts";
import { PolicyLocation, type Problem } from "../../policy/load/location.ts";
import { PolicyText } from "../../policy/load/source.ts";
import { readStructure } from "../../policy/load/structure.ts";
import { suggest } from "../../policy/load/suggest.ts";
import { readSource } from "../../sdk/define/documents.ts";
import { templateProblem } from "./resources.ts";

export interface GatePolicy {
  /** An absolute path. */
  file: string;
  reads: string[];
  errorsAreRefusals: string[];
  resources: string[];
  prompts: string[];
}

const ONE_CALL = "each call is a mission of its own";

/** `tools` are named as the policy names them. The rules themselves are checked later, when the colony loads them. */
export function readGatePolicy(file: string, tools: string[]): GatePolicy {
  const { text, name } = readSource(file, ".");
  const source = new PolicyText(text, name);
  const problems: Problem[] = [];
  const root = new PolicyLocation(problems);
  const policy = readStructure(source.value, root);
  const { reads = [], errorsAreRefusals = [], resources = [], prompts = [], actions = {}, defaults = {} } = policy;

  checkTopLevel(policy, root);
  for (const [tool, rules] of Object.entries(actions)) checkRules(rules, root.in("actions", tool));
  checkRules(defaults.irreversible ?? {}, root.in("defaults", "irreversible"));
  for (const [index, tool] of errorsAreRefusals.entries()) {
    if (!tools.includes(tool))
      root.in("errorsAreRefusals", index).report(`unknown tool ${tool}${suggest(tool, tools)}`);
  }
  for (const [index, resource] of resources.entries()) {
    const problem = templateProblem(resource);
    if (problem) root.in("resources", index).report(problem);
  }
  if (problems.length > 0) throw source.errorFor(problems);
  return { file, reads, errorsAreRefusals, resources, prompts };
}

function checkTopLevel({ loops, debt, results, breakers, defaults }: PolicyFile, root: PolicyLocation): void {
  function refuse(value: unknown, path: string[], why: string): void {
    if (value !== undefined) root.in(...path).report(limitsNothing(path.join("."), why), "key");
  }
  const allIrreversible = "every tool is irreversible; use defaults.irreversible";
  refuse(loops, ["loops"], `${ONE_CALL}; use a cap with count: true`);
  refuse(debt?.mission, ["debt", "mission"], `${ONE_CALL}; use debt.colony`);
  refuse(results, ["results"], "a tool has run before it has a result; put the rule under actions");
  refuse(breakers?.facts, ["breakers", "facts"], "reads meet no rule; list the tool under actions");
  refuse(breakers?.models, ["breakers", "models"], "the gate calls no model");
  refuse(defaults?.reversible, ["defaults", "reversible"], allIrreversible);
  refuse(defaults?.compensable, ["defaults", "compensable"], allIrreversible);
}

function checkRules(rules: WrittenAction, place: PolicyLocation): void {
  if (rules.evidence !== undefined) {
    place.in("evidence").report("evidence cannot be used in the MCP gate: a client cannot cite any; use facts", "key");
  }
  for (const [index, { window }] of (rules.caps ?? []).entries()) {
    if (window !== "mission") continue;
    const why = `${ONE_CALL}; use a duration such as 1h, or no window to count for ever`;
    place.in("caps", index, "window").report(limitsNothing("window: mission", why));
  }
  for (const [expression, at] of expressionsIn(rules, place)) {
    for (const { variable, field, offset } of referencesIn(expression)) {
      if (variable === "effects") {
        at.report(limitsNothing("effects", `${ONE_CALL}, so it is always empty; use a cap or a fact`), offset);
      } else if (variable === "mission" && field === "id") {
        at.report(limitsNothing("mission.id", `${ONE_CALL}, so no two calls share it`), offset);
      }
    }
  }
}

function limitsNothing(what: string, why: string): string {
  return `${what} limits nothing in the MCP gate: ${why}`;
}

function* expressionsIn(rules: WrittenAction, place: PolicyLocation): Iterable<[WrittenCel, PolicyLocation]> {
  yield* eachOf(rules.lock, place.in("lock"));
  yield* eachOf(rules.approval?.when, place.in("approval", "when"));
  yield* eachOf(rules.verify?.when, place.in("verify", "when"));
  for (const [name, value] of Object.entries(rules.let ?? {})) yield [value, place.in("let", name)];
  for (const [index, { check }] of (rules.require ?? []).entries()) yield [check, place.in("require", index, "check")];
  for (const [index, cap] of (rules.caps ?? []).entries()) {
    for (const key of ["sum", "per", "base", "when", "max"] as const) {
      yield* eachOf(cap[key], place.in("caps", index, key));
    }
  }
  for (const [fact, input] of Object.entries(rules.facts ?? {})) {
    if (typeof input === "string") yield [input, place.in("facts", fact)];
    else for (const [name, value] of Object.entries(input)) yield [value, place.in("facts", fact, name)];
  }
}

const cel = new Evaluator({});

function referencesIn(expression: WrittenCel): VariableUse[] {
  try {
    return referencesOf(cel.compile(String(expression)).tree);
  } catch {
    // Loading the rules reports an expression that is not CEL.
    return [];
  }
}

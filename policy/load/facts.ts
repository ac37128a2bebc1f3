// The `facts` key: which fact, with which arguments, after which others.
import type { Catalog } from "../../schemas/definitions/catalog.ts";
import type { CelShape } from "../cel/shape.ts";
import { entry, type FactRule } from "../policy.ts";
import { shapeOf } from "../variables.ts";
import { ANY_VALUE, type Expectation, type ExpressionChecker } from "./checker.ts";
import type { PolicyLocation } from "./location.ts";
import { suggest } from "./suggest.ts";
import type { WrittenCel } from "./values.ts";

export interface WrittenFact {
  name: string;
  fact: string;
  input: string | Record<string, WrittenCel>;
  place: PolicyLocation;
}

const ARGUMENTS: Partial<Record<CelShape["kind"], Expectation>> = {
  string: { types: /^(string|null|google.protobuf.Timestamp)$/, description: "a string" },
  int: { types: /^(int|null)$/, description: "an integer" },
  double: { types: /^(int|double|null)$/, description: "a number" },
  bool: { types: /^(bool|null)$/, description: "true or false" },
  list: { types: /^(list|null$)/, description: "a list" },
  object: { types: /^(?!(string|int|double|bool|list)\b)/, description: "an object" },
};

/** `account` or `account as payer`. */
export function parseFactKey(key: string): { name: string; fact: string } {
  const [, fact = key, name = fact] = /^(\S+)\s+as\s+(\S+)$/.exec(key) ?? [];
  return { name, fact };
}

export function readFacts(written: WrittenFact[], checker: ExpressionChecker, catalog: Catalog): FactRule[] {
  const rules = written.map((fact) => readFact(fact, checker, catalog));
  const ready = new Set(stagesOf(rules).flat());
  const stuck = written.filter(({ name }) => !ready.has(name));
  const names = stuck.map(({ name }) => name).join(", ");
  stuck[0]?.place.report(`these facts can never be fetched, because their arguments form a cycle: ${names}`, "key");
  return rules.sort((left, right) => (left.name < right.name ? -1 : 1));
}

/** The names of the facts that can be fetched together, in order. Those caught in a cycle are left out. */
export function stagesOf(facts: FactRule[]): string[][] {
  const stages: string[][] = [];
  const fetched = new Set<string>();
  for (;;) {
    const stage = facts.filter(({ name, needs }) => !fetched.has(name) && needs.every((need) => fetched.has(need)));
    if (stage.length === 0) return stages;
    for (const { name } of stage) fetched.add(name);
    stages.push(stage.map(({ name }) => name));
  }
}

function readFact({ name, fact, input, place }: WrittenFact, checker: ExpressionChecker, catalog: Catalog): FactRule {
  const schemas = entry(catalog.facts, fact);
  if (!schemas) place.report(`unknown fact ${fact}${suggest(fact, Object.keys(catalog.facts))}`, "key");
  const shape = shapeOf(schemas?.input);
  const needs = new Set<string>();
  const check = (source: WrittenCel, at: PolicyLocation, wanted: CelShape) => {
    const checked = checker.check(source, at, ARGUMENTS[wanted.kind] ?? ANY_VALUE);
    for (const need of checked.needs ?? []) needs.add(need);
    return checked.source;
  };
  if (typeof input === "string") return { name, fact, input: check(input, place, shape), needs: [...needs].sort() };

  checkArgumentNames(fact, Object.keys(input), shape, place);
  const fields = Object.entries(input).map(([key, source]) => [key, check(source, place.in(key), shape.field(key))]);
  return { name, fact, input: Object.fromEntries(fields), needs: [...needs].sort() };
}

function checkArgumentNames(fact: string, given: string[], shape: CelShape, place: PolicyLocation): void {
  if (shape.kind !== "object" && shape.kind !== "unknown") {
    place.report(`${fact} takes one ${shape.kind}; write its expression in place of the map`);
  }
  if (shape.kind !== "object" || shape.isRecord) return;
  const unknown = given.filter((key) => !shape.declared.has(key));
  for (const key of unknown)
    place.in(key).report(`${fact} has no argument ${key}${suggest(key, shape.declared)}`, "key");
  const missing = shape.required.filter((key) => !given.includes(key));
  if (missing.length > 0 && unknown.length === 0) place.report(`${fact} also needs ${missing.join(", ")}`, "key");
}

// The fields that an object may have, across all the branches of a union: what a header or a row's keys are held against.
import { matcherFor } from "./names.ts";
import { type ObjectShape, type Schema, shapeOf } from "./shape.ts";

export interface Members {
  /** Each field's schema in every branch that has it. */
  fields: Map<string, Schema[]>;
  /** The fields that every branch needs. */
  required: string[];
  match(name: string): string | undefined;
  others: "kept" | "ignored" | "refused";
}

/** Undefined when none of the schemas takes an object. */
export function membersOf(schemas: readonly Schema[]): Members | undefined {
  const branches = schemas.flatMap(branchesOf);
  if (branches.length === 0) return undefined;
  const fields = new Map<string, Schema[]>();
  for (const [name, schema] of branches.flatMap((branch) => [...branch.fields])) {
    fields.set(name, [...(fields.get(name) ?? []), schema]);
  }
  const names = [...fields.keys()];
  const required = names.filter((name) => branches.every((branch) => needs(branch, name)));
  return { fields, required, match: matcherFor(names), others: othersOf(branches) };
}

type Branch = Pick<ObjectShape, "fields" | "rest">;

function branchesOf(schema: Schema): Branch[] {
  const shape = shapeOf(schema);
  if (shape.kind === "union") return shape.options.flatMap(branchesOf);
  if (shape.kind === "anything") return [{ fields: new Map(), rest: schema }];
  return shape.kind === "object" ? [shape] : [];
}

function needs(branch: Branch, name: string): boolean {
  const field = branch.fields.get(name);
  return field !== undefined && !shapeOf(field).optional;
}

function othersOf(branches: Branch[]): Members["others"] {
  if (branches.some(({ rest }) => typeof rest !== "string")) return "kept";
  return branches.every(({ rest }) => rest === "refused") ? "refused" : "ignored";
}

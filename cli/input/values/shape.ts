// What a zod schema takes as input, one level at a time so that recursive schemas work. Only this file looks inside zod.
import type { z } from "zod";
import { matcherFor } from "./names.ts";

export type Schema = z.core.$ZodType;

export interface ObjectShape {
  kind: "object";
  fields: Map<string, Schema>;
  match(name: string): string | undefined;
  /** What becomes of a key that is not a field. */
  rest: Schema | "ignored" | "refused";
}

export interface UnionShape {
  kind: "union";
  options: readonly Schema[];
  /** The field that tells the branches of a discriminated union apart. */
  tag: { name: string; values: unknown[] } | undefined;
}

type FieldKind =
  | { kind: "text" | "date" | "datetime" | "instant" | "integer" | "number" | "boolean" | "anything" }
  | { kind: "choice"; values: readonly unknown[] }
  | { kind: "list"; leading: readonly Schema[]; rest: Schema | null }
  | ObjectShape
  | UnionShape;

export type FieldShape = FieldKind & { optional: boolean; nullable: boolean };

const shapes = new WeakMap<Schema, FieldShape>();

export function shapeOf(schema: Schema): FieldShape {
  let shape = shapes.get(schema);
  if (!shape) {
    shape = describe(schema);
    shapes.set(schema, shape);
  }
  return shape;
}

function describe(schema: Schema): FieldShape {
  const definition = (schema as z.core.$ZodTypes)._zod.def;
  switch (definition.type) {
    case "optional":
    case "default":
    case "prefault":
      return { ...shapeOf(definition.innerType), optional: true };
    case "nonoptional":
      return { ...shapeOf(definition.innerType), optional: false };
    case "nullable":
      return { ...shapeOf(definition.innerType), nullable: true };
    case "catch":
    case "readonly":
      return shapeOf(definition.innerType);
    case "lazy":
      return shapeOf(definition.getter());
    case "pipe":
      return shapeOf(definition.in);
    case "union":
      return describeUnion(definition);
    default: {
      const kind = kindOf(schema);
      const nullable = kind.kind === "choice" && kind.values.includes(null);
      return { ...kind, optional: kind.kind === "anything", nullable };
    }
  }
}

function describeUnion(definition: z.core.$ZodUnionDef): FieldShape {
  const { options } = definition;
  return {
    kind: "union",
    options,
    tag: "discriminator" in definition ? tagOf(String(definition.discriminator), options) : undefined,
    optional: options.some((option) => shapeOf(option).optional),
    nullable: options.some((option) => shapeOf(option).nullable),
  };
}

function tagOf(name: string, options: readonly Schema[]): UnionShape["tag"] {
  return { name, values: options.flatMap((option) => [...(option._zod.propValues?.[name] ?? [])]) };
}

function kindOf(schema: Schema): FieldKind {
  const definition = (schema as z.core.$ZodTypes)._zod.def;
  switch (definition.type) {
    case "string":
      return { kind: formatsOf(schema).find((format) => format === "date" || format === "datetime") ?? "text" };
    case "template_literal":
    case "bigint":
      return { kind: "text" };
    case "date":
      return { kind: "instant" };
    case "number":
      return { kind: formatsOf(schema).some((format) => format.includes("int")) ? "integer" : "number" };
    case "boolean":
      return { kind: "boolean" };
    case "enum":
    case "literal":
    case "null":
    case "undefined":
      return { kind: "choice", values: [...(schema._zod.values ?? [])] };
    case "array":
      return { kind: "list", leading: [], rest: definition.element };
    case "tuple":
      return { kind: "list", leading: definition.items, rest: definition.rest };
    case "object":
      return objectOf(Object.entries(definition.shape), restOf(definition.catchall));
    case "record":
      return objectOf([], definition.valueType);
    case "intersection":
      return intersect(shapeOf(definition.left), shapeOf(definition.right));
    default:
      return { kind: "anything" };
  }
}

/** A format is on the schema itself in `z.int()`, and on one of its checks in `z.number().int()`. */
function formatsOf(schema: Schema): string[] {
  const definitions = [schema._zod.def, ...(schema._zod.def.checks ?? []).map((check) => check._zod.def)];
  return definitions.flatMap((definition) => ("format" in definition ? [String(definition.format)] : []));
}

function restOf(catchall: Schema | undefined): ObjectShape["rest"] {
  if (!catchall) return "ignored";
  return catchall._zod.def.type === "never" ? "refused" : catchall;
}

function objectOf(entries: [string, Schema][], rest: ObjectShape["rest"]): ObjectShape {
  const fields = new Map(entries);
  return { kind: "object", fields, match: matcherFor([...fields.keys()]), rest };
}

function intersect(left: FieldShape, right: FieldShape): FieldKind {
  if (left.kind === "object" && right.kind === "object") {
    return objectOf([...left.fields, ...right.fields], left.rest === "ignored" ? right.rest : left.rest);
  }
  return left.kind === right.kind && left.kind !== "union" ? left : { kind: "anything" };
}

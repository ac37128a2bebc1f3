// What a JSON Schema says about a value, as far as CEL cares. The branches of a union are read together.
import type { JsonSchema } from "../../schemas/definitions/catalog.ts";
import { isJsonObject, type Json, type JsonObject } from "../../schemas/values/json.ts";
import { entry } from "../policy.ts";

export type CelKind = "string" | "int" | "double" | "bool" | "list" | "object" | "unknown";

const KINDS: Record<string, CelKind> = {
  string: "string",
  integer: "int",
  number: "double",
  boolean: "bool",
  array: "list",
  object: "object",
};

export class CelShape {
  /** The schemas that the value may match, leaving out null. */
  readonly branches: JsonObject[] = [];
  /** "unknown" where the branches differ. */
  readonly kind: CelKind;
  /** Whether a number here is an int. */
  readonly integral: boolean;
  readonly #root: JsonSchema;
  readonly #fields = new Map<string, CelShape>();
  #declared: Set<string> | undefined;
  #item: CelShape | undefined;
  #rest: CelShape | undefined;

  constructor(root: JsonSchema, schemas: (Json | undefined)[] = [root]) {
    this.#root = root;
    const seen = new Set<JsonObject>();
    for (const schema of schemas) this.#collect(schema, seen);
    const kinds = new Set(this.branches.flatMap(kindsOf));
    if (kinds.has("double")) kinds.delete("int");
    const [only = "unknown"] = kinds;
    this.kind = kinds.size === 1 ? only : "unknown";
    this.integral = kinds.has("int") && !kinds.has("unknown");
  }

  /** The fields that some branch declares. */
  get declared(): Set<string> {
    this.#declared ??= new Set(this.branches.flatMap((branch) => Object.keys(objectAt(branch, "properties"))));
    return this.#declared;
  }

  /** The fields that every branch demands. */
  get required(): string[] {
    const demanded = (name: string) => this.branches.every((branch) => listAt(branch, "required").includes(name));
    return [...this.declared].filter(demanded);
  }

  /** Whether this is a map with keys of any name. */
  get isRecord(): boolean {
    return this.branches.some((branch) => branch.properties === undefined);
  }

  /** The only strings that it can be, where the schema lists them. */
  get choices(): string[] | undefined {
    const lists = this.branches.map(literalsOf);
    if (this.kind !== "string" || lists.some((list) => list.length === 0)) return undefined;
    return lists.flat().filter((choice) => typeof choice === "string");
  }

  field(name: string): CelShape {
    if (!this.declared.has(name)) return this.rest();
    let shape = this.#fields.get(name);
    if (!shape) {
      shape = this.#part((branch) => [entry(objectAt(branch, "properties"), name)]);
      this.#fields.set(name, shape);
    }
    return shape;
  }

  /** The values of a record, or of undeclared fields. */
  rest(): CelShape {
    this.#rest ??= this.#part((branch) => [
      branch.additionalProperties,
      ...Object.values(objectAt(branch, "patternProperties")),
    ]);
    return this.#rest;
  }

  item(): CelShape {
    this.#item ??= this.#part((branch) => [branch.items, ...listAt(branch, "prefixItems")]);
    return this.#item;
  }

  #part(select: (branch: JsonObject) => (Json | undefined)[]): CelShape {
    return new CelShape(this.#root, this.branches.flatMap(select));
  }

  #collect(schema: Json | undefined, seen: Set<JsonObject>): void {
    if (!isJsonObject(schema) || seen.has(schema) || schema.type === "null") return;
    seen.add(schema);
    const inner = ["anyOf", "oneOf", "allOf"].flatMap((key) => listAt(schema, key));
    if (typeof schema.$ref === "string") inner.push(resolve(this.#root, schema.$ref));
    if (inner.length === 0 || schema.type !== undefined) this.branches.push(schema);
    for (const branch of inner) this.#collect(branch, seen);
  }
}

function kindsOf(schema: JsonObject): CelKind[] {
  const literals = literalsOf(schema).filter((literal) => literal !== null);
  // zod writes the literal 5 as a "number".
  if (literals.length > 0)
    return literals.map((literal) => kindOf(Number.isInteger(literal) ? "integer" : typeof literal));
  const types = Array.isArray(schema.type) ? schema.type : [schema.type];
  return types.filter((type) => type !== "null").map(kindOf);
}

function kindOf(type: Json | undefined): CelKind {
  return entry(KINDS, String(type)) ?? "unknown";
}

function literalsOf(schema: JsonObject): Json[] {
  return schema.const === undefined ? listAt(schema, "enum") : [schema.const];
}

function resolve(root: JsonSchema, reference: string): JsonObject {
  if (!reference.startsWith("#")) return {};
  const steps = reference.split("/").slice(1);
  return steps.reduce((schema, step) => objectAt(schema, step.replaceAll("~1", "/").replaceAll("~0", "~")), root);
}

function objectAt(schema: JsonObject, key: string): JsonObject {
  const value = entry(schema, key);
  return isJsonObject(value) ? value : {};
}

function listAt(schema: JsonObject, key: string): Json[] {
  const value = schema[key];
  return Array.isArray(value) ? value : [];
}

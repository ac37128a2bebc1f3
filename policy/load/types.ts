// CEL types for the check at load, made from JSON Schemas.
import { Environment } from "@marcbachmann/cel-js";
import type { JsonObject } from "../../schemas/values/json.ts";
import { CEL_OPTIONS } from "../cel/evaluator.ts";
import { ADDITIONS } from "../cel/functions.ts";
import type { CelShape } from "../cel/shape.ts";
import { TIMESTAMP } from "../cel/time.ts";

export interface Field {
  type: string;
  /** The only strings that it can be, where its schema lists them. */
  choices?: string[] | undefined;
}

/** These environments only check, so their functions and operators need no body. */
const unevaluated = () => null;

let language: Environment | undefined;

function languageEnvironment(): Environment {
  const environment = new Environment(CEL_OPTIONS);
  const signatures = [
    ...ADDITIONS.map(({ typed }) => typed),
    "range(int): list<int>",
    "range(int, int): list<int>",
    `timestamp(string, string): ${TIMESTAMP}`,
    `${TIMESTAMP}.date(string): string`,
  ];
  for (const signature of signatures) environment.registerFunction(signature, unevaluated);
  // A nullable field has the type of its other branch, so that its own fields are still checked.
  for (const type of ["string", "int", "double", "bool", "list", "map"]) {
    environment.registerOperator(`${type} == null`, unevaluated);
  }
  return environment;
}

export class Types {
  readonly environment: Environment;
  readonly #fields = new Map<string, Map<string, Field>>();
  readonly #namesByStructure = new Map<string, string>();

  constructor() {
    language ??= languageEnvironment();
    this.environment = language.clone();
  }

  /** Undefined unless the type is an object with declared fields. */
  fieldsOf(type: string): Map<string, Field> | undefined {
    return this.#fields.get(type);
  }

  /** `path` names the type in errors. Where a schema contains itself, the inner one is dynamic. */
  of(shape: CelShape, path: string, enclosing: JsonObject[] = []): string {
    if (shape.kind === "unknown" || shape.branches.some((branch) => enclosing.includes(branch))) return "dyn";
    const ancestors = [...enclosing, ...shape.branches];
    if (shape.kind === "list") return `list<${this.of(shape.item(), `${path}.item`, ancestors)}>`;
    if (shape.kind !== "object") return shape.kind;
    if (shape.isRecord) {
      return `map<string, ${shape.declared.size > 0 ? "dyn" : this.of(shape.rest(), `${path}.value`, ancestors)}>`;
    }
    const fields = [...shape.declared].map((name): [string, Field] => {
      const field = shape.field(name);
      return [name, { type: this.of(field, `${path}.${name}`, ancestors), choices: field.choices }];
    });
    return this.object(path, Object.fromEntries(fields));
  }

  /** Objects with the same fields are one type, so that they can be compared and put in one list. */
  object(path: string, fields: Record<string, Field>): string {
    const members = Object.entries(fields);
    const structure = JSON.stringify(members.map(([name, { type }]) => [name, type]).sort());
    const known = this.#namesByStructure.get(structure);
    if (known) {
      for (const [name, field] of this.#fields.get(known) ?? []) field.choices = either(field, fields[name]);
      return known;
    }
    let name = path.replace(/[^\w.]/g, "_");
    while (this.#fields.has(name)) name += "_";
    this.#namesByStructure.set(structure, name);
    this.#fields.set(name, new Map(members));
    const declarations = Object.fromEntries(members.map(([field, { type }]) => [field, type]));
    this.environment.registerType(name, { ctor: class {}, fields: declarations });
    this.environment.registerOperator(`${name} == ${name}`, unevaluated);
    this.environment.registerOperator(`${name} == null`, unevaluated);
    return name;
  }
}

function either(left: Field, right: Field | undefined): string[] | undefined {
  return left.choices && right?.choices && [...new Set([...left.choices, ...right.choices])];
}

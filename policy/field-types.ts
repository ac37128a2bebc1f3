// Tells whether a value means the same under two releases' schemas. Only the fields that the value has are looked at,
// so a new optional field, new wording or another order is no change. A renamed field is one, and so is a decimal
// amount that became a whole number, as when dollars become cents.
import type { JsonSchema } from "../schemas/definitions/catalog.ts";
import type { Payload } from "../schemas/events/parts.ts";
import { unpack } from "../schemas/events/parts.ts";
import { digest } from "../schemas/values/digest.ts";
import type { Json } from "../schemas/values/json.ts";
import { isJsonObject } from "../schemas/values/json.ts";
import type { CelShape } from "./cel/shape.ts";
import { shapeOf } from "./variables.ts";

/** One proposal is asked about several times in a row. */
let last: { schema: JsonSchema; text: string; types: string } | undefined;

export function fieldTypesOf(schema: JsonSchema, value: Payload): string {
  if (last?.schema !== schema || last.text !== value.text)
    last = { schema, text: value.text, types: digestOfTypes(schema, value) };
  return last.types;
}

function digestOfTypes(schema: JsonSchema, value: Payload): string {
  const types = new Set<string>();
  function visit(json: Json, shape: CelShape, path: string): void {
    if (Array.isArray(json)) for (const item of json) visit(item, shape.item(), `${path}[]`);
    else if (isJsonObject(json))
      for (const [name, item] of Object.entries(json)) visit(item, shape.field(name), `${path}.${name}`);
    else if (json !== null && shape.branches.length > 0)
      types.add(`${path} ${typeof json === "number" && shape.integral}`);
  }
  visit(unpack(value), shapeOf(schema), "");
  return digest([...types].join(), 8);
}

export const fieldsChanged = (action: string, version: string) =>
  `${action} was proposed at version ${version}, and a field of its input has since changed its name or its type`;

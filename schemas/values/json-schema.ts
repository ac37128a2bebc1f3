// A user's zod schema as JSON Schema, which is how the log keeps it.
import { z } from "zod";
import type { JsonSchema } from "../definitions/catalog.ts";
import { digest } from "./digest.ts";
import { canonical } from "./json.ts";

/** The schema of what `schema` gives. Undefined where that is not plain JSON, as with a transform or a Date. */
export function plainJsonSchema(schema: z.ZodType): JsonSchema | undefined {
  try {
    return toJsonSchema(schema, { io: "output", unrepresentable: "throw" });
  } catch {
    return undefined;
  }
}

/** The schema of the value as the log has it. `side` says which end of a transform is logged. */
export function loggedSchema(schema: z.ZodType | undefined, side: "input" | "output"): JsonSchema {
  return schema ? (plainJsonSchema(schema) ?? toJsonSchema(schema, { io: side, unrepresentable: "any" })) : {};
}

/** What the schema takes, with its wording: for a model, or a sender that has no colony at hand. */
export function describedSchema(schema: z.ZodType): JsonSchema {
  const written = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return JSON.parse(JSON.stringify({ ...written, $schema: undefined }, meant));
}

/** Leaves out the bounds that zod gives every integer. */
const meant = (_key: string, value: unknown) =>
  typeof value === "number" && Math.abs(value) >= Number.MAX_SAFE_INTEGER ? undefined : value;

const inRange = (_key: string, value: unknown) =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? undefined : value;

function toJsonSchema(
  schema: z.ZodType,
  options: { io: "input" | "output"; unrepresentable: "any" | "throw" },
): JsonSchema {
  const written = z.toJSONSchema(schema, {
    ...options,
    // Wording and computed defaults are left out, since they say nothing of what fits.
    override({ jsonSchema }) {
      for (const key of ["description", "title", "examples", "default"]) delete jsonSchema[key];
    },
  });
  return JSON.parse(JSON.stringify({ ...written, $schema: undefined }, inRange));
}

/** Tells whether a worker and the council hold the same schema. It is no version: a newer zod may change it. */
export const contractDigest = (schema: JsonSchema) => digest(canonical(schema), 8);

export interface SchemaContract {
  schema: JsonSchema;
  digest: string;
}

const contracts = new WeakMap<z.ZodType, SchemaContract>();

/** What the catalog says of a schema's output. */
export function contractOf(zodSchema: z.ZodType): SchemaContract {
  const known = contracts.get(zodSchema);
  if (known) return known;
  const schema = loggedSchema(zodSchema, "output");
  const contract = { schema, digest: contractDigest(schema) };
  contracts.set(zodSchema, contract);
  return contract;
}

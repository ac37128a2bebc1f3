// Checks a definition when it is made, so that a mistake is reported by name at start-up and not in mid-mission.
import { z } from "zod";
import type { JsonSchema } from "../../schemas/definitions/catalog.ts";
import { InputError } from "../../schemas/errors.ts";
import { validate } from "../../schemas/values/validation.ts";

/** Names appear in policies, CEL, file names and Kafka groups. */
export const PartName = z
  .string()
  .regex(/^[A-Za-z][\w.-]{0,63}$/, "must start with a letter and hold up to 64 letters, digits, _ . or -");
export const Callback = z.custom<unknown>((value) => typeof value === "function", "must be a function");
export const Schema = z.custom<unknown>(
  (value) => typeof value === "object" && value !== null && "_zod" in value,
  "must be a zod 4 schema",
);
export const Milliseconds = z.int().positive();
export const ModelShape = z.union([z.string(), z.looseObject({ modelId: z.string() })]);

/** For a key that a factory sets itself, or has no use for. Left unchecked, it would be overridden in silence. */
export const NotTaken = z.never("is not one of its keys").optional();

export function madeBy(factory: string) {
  const kindOf = (value: unknown) =>
    typeof value === "object" && value !== null && "kind" in value ? value.kind : undefined;
  const unlimited = (value: unknown) =>
    typeof value === "object" && value !== null && "target" in value ? value.target : value;
  return z.custom<unknown>((value) => kindOf(unlimited(value)) === factory, `must be made by ${factory}()`);
}

export function check(factory: string, shape: z.ZodType, definition: { name?: unknown } | undefined): void {
  const checked = validate(shape, definition);
  if (!checked.ok) throw new InputError(`${factory}(${JSON.stringify(definition?.name) ?? ""}): ${checked.problem}`);
}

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
    // Wording and computed defaults are left out, or they would change an action's version.
    override({ jsonSchema }) {
      for (const key of ["description", "title", "examples", "default"]) delete jsonSchema[key];
    },
  });
  return JSON.parse(JSON.stringify({ ...written, $schema: undefined }, inRange));
}

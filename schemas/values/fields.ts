// The names of the fields that a user's schema declares.
import { z } from "zod";

const known = new WeakMap<z.ZodType, string[]>();

/** At any depth, and on either side of a transform. */
export function declaredFields(schema: z.ZodType | undefined): string[] {
  if (!schema) return [];
  const cached = known.get(schema);
  if (cached) return cached;
  const fields: string[] = [];
  for (const io of ["input", "output"] as const) {
    z.toJSONSchema(schema, {
      io,
      unrepresentable: "any",
      override: ({ jsonSchema }) => void fields.push(...Object.keys(jsonSchema.properties ?? {})),
    });
  }
  known.set(schema, fields);
  return fields;
}

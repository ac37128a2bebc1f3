import { readFileSync } from "node:fs";
import { TOPICS } from "../../schemas/topics.ts";
import { digest } from "../../schemas/values/digest.ts";

/** Of a format's committed Avro. The wording of its descriptions may still change. */
export function digestOfSchemas(format: number): string {
  const schemas = TOPICS.map((topic) =>
    JSON.parse(readFileSync(new URL(`../../schemas/avro/v${format}/${topic}.avsc`, import.meta.url), "utf8")),
  );
  return digest(
    JSON.stringify(schemas, (key, value) => (key === "doc" ? undefined : value)),
    64,
  );
}

// Writes the current format's Avro from the zod events. Older formats are never rewritten.
import { mkdirSync, writeFileSync } from "node:fs";
import { avroSchemaOf } from "../schemas/avro.ts";
import { FORMAT_VERSION } from "../schemas/batches.ts";
import { TOPICS } from "../schemas/topics.ts";

const folder = new URL(`../schemas/avro/v${FORMAT_VERSION}/`, import.meta.url);
mkdirSync(folder, { recursive: true });
for (const topic of TOPICS) {
  writeFileSync(new URL(`${topic}.avsc`, folder), `${JSON.stringify(avroSchemaOf(topic), null, 1)}\n`);
}

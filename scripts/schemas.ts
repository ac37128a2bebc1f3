// Writes the current format's Avro from the zod events. Older formats are never rewritten.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { avroSchemaOf } from "../schemas/avro.ts";
import { FORMAT_VERSION } from "../schemas/batches.ts";
import { TOPICS } from "../schemas/topics.ts";

const folder = new URL(`../schemas/avro/v${FORMAT_VERSION}/`, import.meta.url);
mkdirSync(folder, { recursive: true });
for (const topic of TOPICS) {
  writeFileSync(new URL(`${topic}.avsc`, folder), `${JSON.stringify(avroSchemaOf(topic), null, 1)}\n`);
}

// The codec imports the earlier formats from one JSON file, because a bundler cannot follow an .avsc file.
const earlierSchema = (format: number, topic: string) =>
  JSON.parse(readFileSync(new URL(`../v${format}/${topic}.avsc`, folder), "utf8"), (key, value) =>
    key === "doc" ? undefined : value,
  );
const earlier = Array.from({ length: FORMAT_VERSION - 1 }, (_, index) => [
  index + 1,
  Object.fromEntries(TOPICS.map((topic) => [topic, earlierSchema(index + 1, topic)])),
]);
writeFileSync(new URL("../earlier.json", folder), `${JSON.stringify(Object.fromEntries(earlier))}\n`);

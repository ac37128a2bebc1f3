import { readFileSync } from "node:fs";
import specs from "@asyncapi/specs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { asyncApiDocument } from "../../../schemas/asyncapi.ts";
import { avroSchemaOf } from "../../../schemas/avro.ts";
import { TOPICS } from "../../../schemas/topics.ts";

const file = new URL("../../../schemas/asyncapi.json", import.meta.url);
const read = (url: URL) => JSON.parse(readFileSync(url, "utf8"));

test("the committed AsyncAPI document is what `npm run schemas` writes", () => {
  expect(read(file)).toEqual(JSON.parse(asyncApiDocument()));
});

test("it is valid AsyncAPI 3, and each topic refers to the Avro that is written to it", () => {
  const ajv = new Ajv({ strict: false, validateFormats: false, meta: false, validateSchema: false });
  const valid = ajv.compile(specs.schemas["3.0.0"]);
  const document = read(file);
  expect(valid(document), JSON.stringify(valid.errors)).toBe(true);
  expect(valid({ ...document, operations: { effects: { action: "publish" } } })).toBe(false);

  expect(Object.keys(document.channels)).toEqual(TOPICS);
  for (const topic of TOPICS) {
    const { payload } = document.channels[topic].messages.batch;
    expect(read(new URL(payload.schema.$ref, file))).toEqual(avroSchemaOf(topic));
  }
});

// Turns the subset of zod that events use into Avro, and throws on anything else.
import { z } from "zod";
import { BATCHES } from "./batches.ts";
import { avroNames } from "./events/parts.ts";
import type { Topic } from "./topics.ts";
import type { Json, JsonObject } from "./values/json.ts";

export function avroSchemaOf(topic: Topic): JsonObject {
  return { namespace: `pawl.${topic}`, ...(toAvro(BATCHES[topic], new Set()) as JsonObject) };
}

/** `defined` holds the names written so far: Avro defines a named type once, and then refers to it. */
export function toAvro(schema: z.core.$ZodType, defined: Set<string>): Json {
  if (schema instanceof z.ZodString) return "string";
  if (schema instanceof z.ZodBoolean) return "boolean";
  if (schema instanceof z.ZodNull) return "null";
  if (schema instanceof z.ZodNumber && schema.format === "safeint") return "long";
  if (schema instanceof z.ZodDefault) return toAvro(schema.unwrap(), defined);
  if (schema instanceof z.ZodArray) return { type: "array", items: toAvro(schema.element, defined) };
  if (schema instanceof z.ZodNullable) return ["null", toAvro(schema.unwrap(), defined)].flat();
  if (schema instanceof z.ZodDiscriminatedUnion) return schema.options.map((option) => toAvro(option, defined));
  // An event's `type` is an enum of one symbol: a byte that tells readers in any language which branch they hold.
  if (schema instanceof z.ZodLiteral && typeof schema.value === "string") {
    return { type: "enum", name: `${schema.value}Type`, symbols: [schema.value] };
  }
  if (schema instanceof z.ZodEnum || schema instanceof z.ZodObject) return namedType(schema, defined);
  throw new Error(`An event cannot use zod's ${schema._zod.def.type}: it has no Avro form here`);
}

function namedType(schema: z.ZodEnum | z.ZodObject, defined: Set<string>): Json {
  const name = avroNames.get(schema)?.name;
  if (!name) throw new Error("A record or enum in an event needs a name: wrap it in named()");
  if (defined.has(name)) return name;
  defined.add(name);
  if (schema instanceof z.ZodEnum) return { type: "enum", name, symbols: schema.options };
  const fields = Object.entries(schema.shape).map(([field, type]) => ({
    name: field,
    type: toAvro(type, defined),
    // With a default, a field that is added later can be read from older records.
    ...(type instanceof z.ZodNullable && { default: null }),
    ...(type instanceof z.ZodDefault && { default: type.def.defaultValue as Json }),
  }));
  return { type: "record", name, ...(schema.description && { doc: schema.description }), fields };
}

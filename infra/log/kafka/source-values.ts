// Decodes the value of another team's record: plain JSON, or Avro or JSON in Confluent's wire format.
import type { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import { InputError, messageOf } from "../../../schemas/errors.ts";
import { foreignTypeOptions } from "../../stream/avro-types.ts";
import { parseStrictly } from "../../targets/exact-json.ts";
import { LOGICAL_TYPES } from "./logical-types.ts";
import type { RegistryOptions } from "./options.ts";
import { openRegistry } from "./registry.ts";
import { FRAME_BYTES, schemaIdIn } from "./wire.ts";

export class ValueDecoder {
  readonly #registry: () => Promise<SchemaRegistry>;

  constructor(options: RegistryOptions) {
    this.#registry = openRegistry(options, foreignTypeOptions(LOGICAL_TYPES)).client;
  }

  /** Throws an InputError if the record is at fault. Any other error is the registry's, and may pass. */
  async decode(value: Buffer): Promise<unknown> {
    const id = schemaIdIn(value);
    if (id === undefined) return parseStrictly(value);
    const schema = await (await this.#registry()).getSchema(id).catch((error) => {
      const isUnusable = error.status === 404 || error.name === "ConfluentSchemaRegistryArgumentError";
      if (isUnusable) throw new InputError(`the registry has no usable schema with the id ${id}`);
      throw new Error(`the registry did not give the schema ${id}: ${messageOf(error)}`);
    });
    const body = value.subarray(FRAME_BYTES);
    const isAvro = "typeName" in schema;
    if (!isAvro) return parseStrictly(body);
    try {
      return schema.fromBuffer(body);
    } catch (error) {
      const cause = error instanceof TypeError ? "it is cut short" : messageOf(error);
      throw new InputError(`it is not Avro of the schema ${id}: ${cause}`);
    }
  }
}

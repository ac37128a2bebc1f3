// Batches to Avro and back. A record's seal names its format, so reading needs no schema registry.
import type avro from "avsc";
import { avroSchemaOf } from "../../schemas/avro.ts";
import { BATCHES, type Batch } from "../../schemas/batches.ts";
import { isJournal, type Topic } from "../../schemas/topics.ts";
import { avroType } from "./avro-types.ts";

const draft = Buffer.allocUnsafeSlow(262_144);
const types = new Map<Topic, avro.Type>();

function typeOf(topic: Topic): avro.Type {
  const type = types.get(topic) ?? avroType(avroSchemaOf(topic));
  types.set(topic, type);
  return type;
}

export function encode(topic: Topic, { entries, heads = [] }: Batch): Buffer {
  const type = typeOf(topic);
  const value = isJournal(topic) ? { entries, heads } : { entries };
  // `toBuffer` writes all but the smallest values twice: once to learn their length.
  const length = type.encode(value, draft);
  return length < 0 ? type.toBuffer(value) : Buffer.from(draft.subarray(0, length));
}

/** Throws if `body` is not a batch of this topic. */
export function decode(topic: Topic, body: Buffer): Batch {
  return typeOf(topic).fromBuffer(body);
}

/** For an inbox, whose writers are not trusted: also throws if a value is out of its bounds. */
export function decodeChecked(topic: Topic, body: Buffer): Batch {
  return BATCHES[topic].parse(decode(topic, body)) as Batch;
}

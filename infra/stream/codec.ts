// Batches to Avro and back. A record's seal names its format, so reading needs no schema registry.

import type avro from "avsc";
import EARLIER_FORMATS from "../../schemas/avro/earlier.json" with { type: "json" };
import { avroSchemaOf } from "../../schemas/avro.ts";
import { BATCHES, type Batch, FORMAT_VERSION } from "../../schemas/batches.ts";
import { isJournal, type Topic } from "../../schemas/topics.ts";
import { upcast } from "../../schemas/upcast.ts";
import { avroType } from "./avro-types.ts";

const draft = Buffer.allocUnsafeSlow(262_144);
const types = new Map<string, avro.Type>();

function typeOf(topic: Topic, format = FORMAT_VERSION): avro.Type {
  const key = `${topic} ${format}`;
  const known = types.get(key);
  if (known) return known;
  const earlier: Record<number, Record<Topic, object>> = EARLIER_FORMATS;
  const schema = format === FORMAT_VERSION ? avroSchemaOf(topic) : earlier[format]?.[topic];
  if (!schema) throw new Error(`there is no format ${format}`);
  const type = avroType(schema);
  types.set(key, type);
  return type;
}

export function encode(topic: Topic, { entries, heads = [] }: Batch): Buffer {
  const type = typeOf(topic);
  const value = isJournal(topic) ? { entries, heads } : { entries };
  // `toBuffer` writes all but the smallest values twice: once to learn their length.
  const length = type.encode(value, draft);
  return length < 0 ? type.toBuffer(value) : Buffer.from(draft.subarray(0, length));
}

/** Gives today's events, whichever format the record's seal names. Throws if `body` is not a batch of this topic. */
export function decode(topic: Topic, format: number, body: Buffer): Batch {
  const batch: Batch = typeOf(topic, format).fromBuffer(body);
  return format === FORMAT_VERSION ? batch : upcast(topic, batch);
}

/** For an inbox, whose writers are not trusted: also throws if a value is out of its bounds. */
export function decodeChecked(topic: Topic, format: number, body: Buffer): Batch {
  return BATCHES[topic].parse(decode(topic, format, body)) as Batch;
}

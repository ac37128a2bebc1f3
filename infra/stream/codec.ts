// Batches to Avro and back. A record's seal names its format, so reading needs no schema registry.
import avro from "avsc";
import { avroSchemaOf } from "../../schemas/avro.ts";
import type { Batch } from "../../schemas/batches.ts";
import { isJournal, type Topic } from "../../schemas/topics.ts";
import { boundedArrays } from "./bounded-arrays.ts";

const WORD = 2 ** 32;
const scratch = Buffer.alloc(8);

/** Every safe integer. avsc's own long refuses the largest, and flips the sign of those below -2^52. */
const long = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readInt32LE(4) * WORD + bytes.readUInt32LE(0),
  toBuffer(value: number) {
    scratch.writeUInt32LE(value >>> 0, 0);
    scratch.writeInt32LE(Math.floor(value / WORD), 4);
    return scratch;
  },
  fromJSON: Number,
  toJSON: Number,
  isValid: Number.isSafeInteger,
  compare: (a: number, b: number) => Math.sign(a - b),
});

const draft = Buffer.allocUnsafeSlow(262_144);
const types = new Map<Topic, avro.Type>();

function typeOf(topic: Topic): avro.Type {
  let type = types.get(topic);
  if (!type) {
    type = avro.Type.forSchema(avroSchemaOf(topic) as avro.Schema, {
      omitRecordMethods: true,
      registry: { long },
      typeHook: boundedArrays,
    });
    types.set(topic, type);
  }
  return type;
}

// avsc wants a member of a union of records wrapped in its name. `findings` has one observation, and so no such union.
type Typed = { type: string };
const wrapsObservations = (topic: Topic) => topic !== "findings";
const unwrap = (branch: object) => Object.values(branch)[0];

const branchNames = new Map<Topic, Map<string, string>>();

function wrapper(topic: Topic) {
  const names = branchNames.get(topic) ?? new Map<string, string>();
  branchNames.set(topic, names);
  return (member: Typed) => {
    if (!names.has(member.type)) names.set(member.type, `pawl.${topic}.${member.type}`);
    const branch: Record<string, Typed> = {};
    branch[names.get(member.type) as string] = member;
    return branch;
  };
}

export function encode(topic: Topic, batch: Batch): Buffer {
  const wrap = wrapper(topic);
  const entries = batch.entries.map((entry) => {
    if ("event" in entry) return { at: entry.at, after: entry.after, event: wrap(entry.event) };
    const observed = entry.observed && wrapsObservations(topic) ? wrap(entry.observed) : entry.observed;
    return { at: entry.at, cause: entry.cause, timer: entry.timer, observed, events: entry.events.map(wrap) };
  });
  const type = typeOf(topic);
  const value = isJournal(topic) ? { entries, heads: batch.heads ?? [] } : { entries };
  // `toBuffer` writes all but the smallest values twice: once to learn their length.
  const length = type.encode(value, draft);
  return length < 0 ? type.toBuffer(value) : Buffer.from(draft.subarray(0, length));
}

/** Throws if `body` is not a batch of this topic. */
export function decode(topic: Topic, body: Buffer): Batch {
  const batch: Batch = typeOf(topic).fromBuffer(body);
  for (const entry of batch.entries) {
    if ("event" in entry) {
      entry.event = unwrap(entry.event);
    } else {
      entry.events = entry.events.map(unwrap);
      if (entry.observed && wrapsObservations(topic)) entry.observed = unwrap(entry.observed);
    }
  }
  return batch;
}

// Turns a batch of an earlier format into today's, so that no other code needs to know of earlier formats.
// Each event stays one event, because other entries refer to events by their number.

import { avroSchemaOf } from "./avro.ts";
import type { Batch } from "./batches.ts";
import type { Catalog } from "./definitions/catalog.ts";
import type { Payload } from "./events/parts.ts";
import { pack, unpack } from "./events/parts.ts";
import type { Topic } from "./topics.ts";
import type { Json, JsonObject } from "./values/json.ts";
import { isJsonObject } from "./values/json.ts";

/** What changed in format 2 besides new fields, which get their defaults. */
const FROM_FORMAT_1: Record<string, (event: JsonObject) => void> = {
  PublishPolicy: separateCatalog,
  PolicyAdopted: separateCatalog,
  Proposed: dropFingerprint,
  ProposalAdmitted: dropFingerprint,
  ProposalApproved: dropFingerprint,
  EffectStarted: dropFingerprint,
  AttemptGranted: (event) => void delete event.recorded,
};

/** Changes `batch`, which was decoded with its own format's schema. */
export function upcast(topic: Topic, batch: Batch): Batch {
  for (const entry of batch.entries) {
    const events = "events" in entry ? [...entry.events, entry.observed ?? []].flat() : [entry.event];
    for (const event of events as unknown as JsonObject[]) {
      const type = String(event.type);
      for (const [field, value] of defaultsOf(topic).get(type) ?? []) event[field] ??= structuredClone(value);
      FROM_FORMAT_1[type]?.(event);
    }
  }
  return batch;
}

const defaults = new Map<Topic, Map<string, [field: string, value: Json][]>>();

/** The fields with a default, in each record type of a topic. Only events and observations get new fields. */
function defaultsOf(topic: Topic) {
  const known = defaults.get(topic);
  if (known) return known;
  const found = new Map<string, [string, Json][]>();
  function visit(schema: Json | undefined): void {
    if (typeof schema !== "object" || schema === null) return;
    if (isJsonObject(schema) && schema.type === "record") {
      const fields = (schema.fields as { name: string; default: Json }[]).filter((field) => "default" in field);
      found.set(
        String(schema.name),
        fields.map((field) => [field.name, field.default]),
      );
    }
    Object.values(schema).forEach(visit);
  }
  visit(avroSchemaOf(topic));
  defaults.set(topic, found);
  return found;
}

/** Format 1 kept the catalog inside the policy. */
function separateCatalog(event: JsonObject): void {
  try {
    const { catalog, ...policy } = unpack(event.policy as Payload) as unknown as { catalog: Catalog };
    for (const action of Object.values(catalog.actions)) action.version = withoutFingerprint(action.version);
    Object.assign(event, { policy: pack(policy), catalog: pack(catalog) });
  } catch {
    // A command can hold anything. The council refuses a policy that it cannot use.
  }
}

function dropFingerprint(event: JsonObject): void {
  event.version = withoutFingerprint(String(event.version));
}

/** In format 1, an action's version ended in a plus sign and a hash of its input's schema. */
const withoutFingerprint = (version: string) => version.replace(/\+.*/, "");

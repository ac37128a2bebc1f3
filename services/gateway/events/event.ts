// A journal's event as the API shows it.
import { type Delivery, precedents } from "../../../infra/stream/delivery.ts";
import type { EventTopic, Operations } from "../../../schemas/api/operations.ts";
import type { ApiEvent } from "../../../schemas/api/shapes.ts";
import { isoTime } from "../../../schemas/api/time.ts";
import type { EventId } from "../../../schemas/batches.ts";
import { Payload, unpack } from "../../../schemas/events/parts.ts";

export function eventOf(delivery: Delivery, partition: number, { narrate }: Operations<Delivery>): ApiEvent {
  const { event, topic, entry } = delivery as Delivery<EventTopic>;
  const { type, ...fields } = event;
  const idOf = ({ topic, writer, number }: EventId) => `${topic}/${partition}/${writer && `${writer}/`}${number}`;
  const [cause] = precedents(delivery);
  return {
    id: idOf(delivery),
    topic,
    type,
    at: isoTime(entry.at),
    mission: "mission" in event ? event.mission : null,
    cause: cause ? idOf(cause) : null,
    text: narrate(event) ?? null,
    data: unpacked(fields) as ApiEvent["data"],
  };
}

/** Puts each user's value in the place of its payload. A large part of one stays a reference. */
function unpacked(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(unpacked);
  if ("encoding" in value) return unpack(Payload.parse(value));
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, unpacked(member)]));
}

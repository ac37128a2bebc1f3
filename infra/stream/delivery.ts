// An event as readers get it: authentic, in order, and with its identity.
import type { Batch, EventId, Events, InboxEntry, JournalEntry } from "../../schemas/batches.ts";
import type { Topic } from "../../schemas/topics.ts";
import type { Identity } from "../keys/keyring.ts";

export interface Delivery<T extends Topic = Topic> extends EventId {
  topic: T;
  event: Events[T];
  signer: Identity;
  entry: JournalEntry | InboxEntry;
  /** It is the first event of its entry. */
  opensEntry: boolean;
}

export function idOf({ topic, writer, number }: EventId): EventId {
  return { topic, writer, number };
}

/** In a journal: the input that the event was decided on, unless that was a timer or an observation. */
export function causeOf({ entry }: Delivery): EventId | null {
  return "cause" in entry ? entry.cause : null;
}

/** The events that a reader should have taken before this one. */
export function precedents({ entry }: Delivery): EventId[] {
  if ("after" in entry) return entry.after;
  return entry.cause ? [entry.cause] : [];
}

export function deliveriesOf(entries: Batch["entries"], first: EventId, signer: Identity): Delivery[] {
  const { topic, writer } = first;
  const deliveries: Delivery[] = [];
  for (const entry of entries) {
    const opening = first.number + deliveries.length;
    for (const event of "events" in entry ? entry.events : [entry.event]) {
      const number = first.number + deliveries.length;
      deliveries.push({ topic, writer, number, event, signer, entry, opensEntry: number === opening });
    }
  }
  return deliveries;
}

// The ledger's journal: what it found wrong.
import { z } from "zod";
import { TopicName } from "./keys.ts";
import { Count, event, Noted } from "./parts.ts";

export const RecordSetAside = event("RecordSetAside", "A record was not acted on. It stays in its topic.", {
  topic: TopicName,
  offset: Count,
  reason: z.string(),
});

export const FindingEvent = z.discriminatedUnion("type", [Noted, RecordSetAside]);
export type FindingEvent = z.infer<typeof FindingEvent>;

export const LedgerObservation = z.discriminatedUnion("type", [RecordSetAside]);
export type LedgerObservation = z.infer<typeof LedgerObservation>;

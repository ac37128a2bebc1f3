// The body of a record in each topic: a batch of entries, which hold the events.
import { z } from "zod";
import { ArtifactEvent } from "./events/artifacts.ts";
import { Command } from "./events/commands.ts";
import { EffectEvent, ExecutorObservation } from "./events/effects.ts";
import { FindingEvent, LedgerObservation } from "./events/findings.ts";
import { KeyEvent, TopicName } from "./events/keys.ts";
import { MissionEvent } from "./events/missions.ts";
import { Count, Name, named, Time } from "./events/parts.ts";
import { WorkerEvent } from "./events/proposals.ts";
import { CouncilObservation, VerdictEvent } from "./events/verdicts.ts";
import { VerifierEvent } from "./events/votes.ts";
import type { Inbox, Journal, Topic } from "./topics.ts";

/** Raised with any change to what is stored. Each version's Avro stays in `avro/v<n>/` for good. */
export const FORMAT_VERSION = 2;

export interface Events {
  missions: MissionEvent;
  verdicts: VerdictEvent;
  effects: EffectEvent;
  findings: FindingEvent;
  commands: Command;
  proposals: WorkerEvent;
  votes: VerifierEvent;
  keys: KeyEvent;
  artifacts: ArtifactEvent;
}

export interface Observations {
  missions: never;
  verdicts: CouncilObservation;
  effects: ExecutorObservation;
  findings: LedgerObservation;
}

/** One member of an event union. */
export type Of<Event, Type extends string> = Extract<Event, { type: Type }>;

/** Names an event of the same partition, by identity and not by offset, so that a log can move. */
export const EventId = named(
  "EventId",
  z.object({
    topic: TopicName,
    /** In an inbox, the key and session that wrote it. Empty in a journal. */
    writer: Name,
    /** Counts from 1: a journal's events, or one writer's. */
    number: Count,
  }),
);
export type EventId = z.infer<typeof EventId>;

/** How much of another journal the writer had read, and the start of that journal's chain hash. */
export const Head = named("Head", z.object({ topic: TopicName, count: Count, hash: z.string() }));
export type Head = z.infer<typeof Head>;

/** One decision, with all that went into it. */
export interface JournalEntry<J extends Journal = Journal> {
  at: number;
  cause: EventId | null;
  timer: string | null;
  observed: Observations[J] | null;
  events: Events[J][];
}

export interface InboxEntry<I extends Inbox = Inbox> {
  at: number;
  /** What the writer had seen. Readers take those events first. */
  after: EventId[];
  event: Events[I];
}

export interface Batch {
  entries: (JournalEntry | InboxEntry)[];
  heads?: Head[];
}

function journal(name: string, events: z.ZodType, observations: z.ZodType | null) {
  const entry = z.object({
    at: Time,
    cause: EventId.nullable(),
    timer: z.string().nullable(),
    observed: observations ? observations.nullable() : z.null(),
    events: z.array(events),
  });
  return named(name, z.object({ entries: z.array(named("Entry", entry)), heads: z.array(Head) }));
}

function inbox(name: string, events: z.ZodType) {
  const entry = z.object({ at: Time, after: z.array(EventId).max(8), event: events });
  return named(name, z.object({ entries: z.array(named("Entry", entry)) }));
}

export const INBOX_EVENTS = {
  commands: Command,
  proposals: WorkerEvent,
  votes: VerifierEvent,
  keys: KeyEvent,
  artifacts: ArtifactEvent,
};

export const BATCHES: Record<Topic, z.ZodType> = {
  missions: journal("Missions", MissionEvent, null),
  verdicts: journal("Verdicts", VerdictEvent, CouncilObservation),
  effects: journal("Effects", EffectEvent, ExecutorObservation),
  findings: journal("Findings", FindingEvent, LedgerObservation),
  commands: inbox("Commands", Command),
  proposals: inbox("Proposals", WorkerEvent),
  votes: inbox("Votes", VerifierEvent),
  keys: inbox("Keys", KeyEvent),
  artifacts: inbox("Artifacts", ArtifactEvent),
};

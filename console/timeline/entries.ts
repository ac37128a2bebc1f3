// Folds a story into what the timeline lists: all the events of one proposal together, and any other by itself.
import type { StoryEvent, StoryEventOf } from "../shapes.ts";

export interface TimelineEntry {
  /** The proposal's id, or the lone event's. */
  id: string;
  mission: string;
  isProposal: boolean;
  /** The step of the plan that it belongs to. */
  step: number | undefined;
  events: [StoryEvent, ...StoryEvent[]];
}

export function entriesOf(story: StoryEvent[]): TimelineEntry[] {
  const entries = new Map<string, TimelineEntry>();
  const stepOfTask = new Map<string, number | undefined>();
  for (const event of story) {
    const { data } = event;
    if (event.type === "TaskOpened")
      stepOfTask.set(event.data.task, event.data.step ?? stepOfTask.get(event.data.delegation?.parent ?? ""));
    const step = "task" in data ? stepOfTask.get(data.task) : "step" in data ? data.step : undefined;
    const isProposal = "proposal" in data;
    const id = isProposal ? data.proposal : event.id;
    const entry = entries.get(id);
    if (entry) entry.events.push(event);
    else if (isProposal || event.text)
      entries.set(id, { id, mission: event.mission ?? "", isProposal, step, events: [event] });
  }
  return [...entries.values()];
}

export function ofType<Type extends StoryEvent["type"]>(
  { events }: TimelineEntry,
  ...types: Type[]
): StoryEventOf<Type>[] {
  return events.filter((event): event is StoryEventOf<Type> => types.some((type) => type === event.type));
}

export function lastOf<Type extends StoryEvent["type"]>(
  entry: TimelineEntry,
  ...types: Type[]
): StoryEventOf<Type> | undefined {
  return ofType(entry, ...types).at(-1);
}

/** What was asked for. Undefined where it only repeats an earlier proposal. */
export function askedIn(entry: TimelineEntry): { kind: string; name: string; value: unknown } | undefined {
  const admitted = lastOf(entry, "ProposalAdmitted")?.data;
  if (admitted) return admitted;
  // What needs no gate is accepted, and what is malformed is refused, without being admitted first.
  const accepted = lastOf(entry, "ProposalFulfilled")?.data;
  if (accepted) return { kind: accepted.kind, name: accepted.task, value: accepted.value };
  const refused = lastOf(entry, "ProposalRefused")?.data;
  return refused?.unadmitted ? { kind: refused.kind, ...refused.unadmitted } : undefined;
}

/** What happens in every task that goes well, and so explains nothing. */
export function isRoutine(entry: TimelineEntry): boolean {
  const [event] = entry.events;
  if (event.type === "AttemptGranted") return event.data.lastFailure === null;
  if (event.type === "AttemptEnded") return event.data.how === "parked";
  if (event.type === "TaskEnded") return event.data.status === "done";
  if (event.type === "ValueKept" || event.type === "ProposalMatched") return true;
  return askedIn(entry)?.kind === "spend" && stateOf(entry) === "accepted";
}

export function stateOf(entry: TimelineEntry): string {
  const last = lastOf(
    entry,
    "ProposalFulfilled",
    "ProposalRefused",
    "ProposalFailed",
    "ProposalMatched",
    "ProposalParked",
    "ProposalResumed",
    "SettlementOrdered",
  );
  switch (last?.type) {
    case "ProposalFulfilled":
      return lastOf(entry, "EffectApplied") ? "applied" : "accepted";
    case "ProposalRefused":
      return last.data.code === "changed" ? "changed" : "refused";
    case "ProposalFailed":
      return "failed";
    case "ProposalMatched":
      return "repeated";
    case "ProposalParked":
      return last.data.on === "unknown" ? "unknown" : "waiting";
    default:
      return "running";
  }
}

/** The event's sentence, without the proposal's id that it begins with. */
export function sentenceOf({ text, data }: StoryEvent): string {
  const prefix = "proposal" in data ? `${data.proposal} ` : "";
  return text?.startsWith(prefix) ? text.slice(prefix.length) : (text ?? "");
}

// A stream's place in the log: for each partition and journal, the number of the last event taken. It rests on the
// log alone, so it holds at any copy of the gateway and after any restart.
import { GatewayError } from "../../../schemas/api/errors.ts";
import { EVENT_TOPICS, type EventTopic } from "../../../schemas/api/operations.ts";

export type Position = Record<EventTopic, number>[];

export const writePosition = (position: Position) =>
  position.map((numbers) => EVENT_TOPICS.map((topic) => numbers[topic]).join(".")).join("-");

export const eventsUpTo = (position: Position) =>
  position.reduce((sum, { missions, verdicts, effects }) => sum + missions + verdicts + effects, 0);

export function parsePosition(text: string): Position | undefined {
  const parts = text.split("-");
  if (!parts.every((part) => /^\d{1,15}\.\d{1,15}\.\d{1,15}$/.test(part))) return undefined;
  return parts.map((part) => {
    const [missions = 0, verdicts = 0, effects = 0] = part.split(".").map(Number);
    return { missions, verdicts, effects };
  });
}

/** What a reader gave as `after`. */
export function readPosition(text: string, end: Position): Position {
  if (text === "start") return end.map(() => ({ missions: 0, verdicts: 0, effects: 0 }));
  const position = parsePosition(text);
  const isReached = (numbers: Position[number], partition: number) =>
    EVENT_TOPICS.every((topic) => numbers[topic] <= (end[partition]?.[topic] ?? 0));
  if (position?.length === end.length && position.every(isReached)) return position;
  throw new GatewayError("invalid_request", "after: that is no position in this log");
}

// Values that a task's later attempts get. They travel in each grant, so their size is bounded.
import type { MissionEvent } from "../../schemas/events/missions.ts";
import type { Payload } from "../../schemas/events/parts.ts";
import { nameOf, type OpenTask } from "./state.ts";

const MAX_VALUES = 2_000;
const MAX_BYTES = 500_000;

/** The first value of a name holds. Returns the problem, if the value cannot be kept. */
export function* keep(task: OpenTask, name: string, value: Payload): Generator<MissionEvent, string | undefined> {
  if (task.recorded.some((kept) => kept.name === name)) return;
  if (task.recorded.length >= MAX_VALUES) return `it recorded over ${MAX_VALUES} values; split it into several tasks`;
  let bytes = 0;
  for (const kept of [...task.recorded, { name, value }]) bytes += Buffer.byteLength(kept.name + kept.value.text);
  if (bytes > MAX_BYTES) return `it recorded over ${MAX_BYTES} bytes, artifacts aside; split it into several tasks`;
  yield { type: "ValueKept", ...nameOf(task), name, value };
}

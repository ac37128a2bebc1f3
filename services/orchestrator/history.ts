// Adds to a task's history, which an attempt holds in memory while it runs.

import type { MissionEvent } from "../../schemas/events/missions.ts";
import type { Payload } from "../../schemas/events/parts.ts";
import type { OpenTask, OrchestratorState } from "./state.ts";
import { keyOfTask, nameOf } from "./state.ts";

const MAX_ENTRIES = 100_000;
const MAX_BYTES = 64_000_000;

/** The first value of a name holds. Returns the problem, if the value cannot be kept. */
export function* keep(
  state: OrchestratorState,
  task: OpenTask,
  name: string,
  value: Payload,
): Generator<MissionEvent, string | undefined> {
  if (state.histories.has(keyOfTask(task), name)) return;
  const { start, end, bytes } = state.histories.boundsOf(keyOfTask(task));
  if (end - start >= MAX_ENTRIES) return `it recorded over ${MAX_ENTRIES} values; split it into several tasks`;
  if (bytes + Buffer.byteLength(name + value.text) > MAX_BYTES)
    return `it recorded over ${MAX_BYTES} bytes, artifacts aside; split it into several tasks`;
  yield { type: "ValueKept", ...nameOf(task), name, value };
}

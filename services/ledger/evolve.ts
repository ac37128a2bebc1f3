import { keyOf } from "../../infra/shell/table.ts";
import type { FindingEvent } from "../../schemas/events/findings.ts";
import type { LedgerState } from "./state.ts";

export function evolve(state: LedgerState, event: FindingEvent): void {
  if (event.type === "RecordSetAside") state.found.set(keyOf(event.topic, event.offset), true);
  if (event.type === "FindingRaised") state.raised.set(keyOf(event.action, event.key), keyOf(event.kind, event.detail));
  if (event.type === "FindingCleared") state.raised.delete(keyOf(event.action, event.key));
}

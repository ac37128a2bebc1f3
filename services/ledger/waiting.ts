// Whether a mission can still move by itself.
import type { Wait } from "../../schemas/events/verdicts.ts";
import { type MissionRow, type ProposalRow, pauseKey, type View } from "./state.ts";

export interface Waiting {
  on: Wait;
  /** The proposal that waits, unless it is the whole mission. */
  id: string | null;
  reason: string;
  /** When the wait ends by itself, if it does. */
  until: string | null;
}

/** Hours that open, or a lookup that is due, within this time do not make a mission `waiting`. */
const SOON_MS = 60_000;

/** What the mission waits for. Empty if any part of it can move without a person, a message or a long delay. */
export function waitsOf(view: View, mission: MissionRow, now: number): Waiting[] {
  const waits: Waiting[] = [];
  for (const id of mission.open) {
    const proposal = view.proposals.must(id);
    if (!proposal.parked || movesSoon(proposal, now)) return [];
    const { on, reason, until } = proposal.parked;
    waits.push({ on, id, reason, until: until === null ? null : new Date(until).toISOString() });
  }
  for (const { path, awaits } of mission.tasks) {
    if (awaits === "pause") {
      const pause = view.pauses.get(pauseKey("colony", "")) ?? view.pauses.get(pauseKey("mission", mission.id));
      if (!pause) return [];
      waits.push({ on: "pause", id: null, reason: `${pause.by} paused the ${pause.kind}`, until: null });
    } else if (awaits === null || !awaits.every((id) => mission.open.includes(id))) {
      return [];
    } else if (awaits.length === 0 && !mission.tasks.some((child) => child.path.startsWith(`${path}/`))) {
      return [];
    }
  }
  return waits;
}

function movesSoon({ parked, lookupAt }: ProposalRow, now: number): boolean {
  const at = parked?.on === "target" ? lookupAt : (parked?.until ?? null);
  return at !== null && at <= now + (parked?.on === "person" ? 0 : SOON_MS);
}

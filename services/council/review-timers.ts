// Sets the timers that have waiting proposals reviewed again.

import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { CouncilState, Proposal } from "./state.ts";

/** Has each chosen proposal reviewed, the oldest first. None that waits for a person is offered. */
export function reviewAll(state: CouncilState, chosen: (proposal: Proposal) => boolean): Proposal[] {
  const proposals = state.proposals
    .values()
    .filter(chosen)
    .sort((a, b) => a.turn - b.turn);
  review(state, proposals);
  return proposals;
}

export function review(state: CouncilState, proposals: Proposal[]): void {
  for (const { proposal } of proposals) state.timers.set(`review:${proposal}`, AT_ONCE);
}

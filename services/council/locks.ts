// A proposal joins the queues of all its locks at once, and holds them while it is first in each. Every queue has the
// same order, so turns are fair and no two proposals can wait for each other.
import { keyOf } from "../../infra/shell/table.ts";
import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { CouncilState, Proposal } from "./state.ts";

function keysOf(state: CouncilState, { mission, locks }: Proposal): string[] {
  return locks.map((lock) => keyOf(state.missions.must(mission).scope, lock).normalize());
}

export function holdsLocks(state: CouncilState, proposal: Proposal): boolean {
  return keysOf(state, proposal).every((key) => state.locks.must(key)[0] === proposal.proposal);
}

/** What stands ahead of the proposal and cannot move without a person, if anything does. */
export function stuckBehind(state: CouncilState, proposal: Proposal): string | undefined {
  for (const [index, key] of keysOf(state, proposal).entries()) {
    const queue = state.locks.must(key);
    const ahead = state.proposals.get(queue[queue.lastIndexOf(proposal.proposal) - 1] ?? "");
    if (ahead?.waitsFor?.on === "unknown" || ahead?.waitsFor?.on === "lock") {
      return `the lock ${proposal.locks[index]} is held by ${queue[0]}, and an unknown effect stands in the way`;
    }
  }
  return undefined;
}

export function joinQueues(state: CouncilState, proposal: Proposal, locks: string[]): void {
  proposal.locks = locks;
  for (const key of keysOf(state, proposal)) {
    if (state.locks.get(key)) state.locks.edit(key).push(proposal.proposal);
    else state.locks.set(key, [proposal.proposal]);
  }
}

export function leaveQueues(state: CouncilState, proposal: Proposal): void {
  alertSuccessors(state, proposal);
  for (const key of keysOf(state, proposal)) {
    const queue = state.locks.edit(key);
    queue.splice(queue.indexOf(proposal.proposal), 1);
    if (queue.length === 0) state.locks.delete(key);
  }
  proposal.locks = [];
}

/** Has the next in each queue reviewed. If that changes its standing, it alerts the next in turn. */
export function alertSuccessors(state: CouncilState, proposal: Proposal): void {
  for (const key of keysOf(state, proposal)) {
    const queue = state.locks.must(key);
    const next = queue[queue.indexOf(proposal.proposal) + 1];
    if (next !== undefined) state.timers.set(`review:${next}`, AT_ONCE);
  }
}

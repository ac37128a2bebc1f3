// A retry repeats nothing. A proposal is matched to the earlier effects of its task and, where a model draws the steps
// of each round afresh, to those of the loop's earlier rounds.

import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { drawnKey, effectAt, effectHash, labelKey } from "./effects.ts";
import type { AskedProposal } from "./endings.ts";
import { refused } from "./endings.ts";
import { actionIn, inForce } from "./policies.ts";
import type { CouncilState, CouncilTask, EffectAddress, TaskEffect } from "./state.ts";
import { nameOf, parkedOn } from "./state.ts";

const MAX_EFFECTS = 100_000;

/** Returns the match or the refusal that answers the proposal, or undefined if it asks for a new effect. */
export function matchEarlier(
  state: CouncilState,
  task: CouncilTask,
  asked: AskedProposal,
  label: string | null,
): VerdictEvent | undefined {
  if (task.effects === 0 && !task.round) return undefined;
  const hash = effectHash(asked);
  let other: TaskEffect | undefined;
  for (const { place, effect } of candidatesFor(state, task, asked, label)) {
    if (effect.hash === hash) return matched(state, asked, effect, place, null);
    if (!effect.noEffect) other ??= effect;
  }
  const declined = task.declined.find((earlier) => earlier.hash === hash);
  if (declined) return refused(state, asked, declined);
  if (other) {
    const status = other.outcome ? "was applied" : "is under way";
    const reason = `this task already proposed ${other.action} ${other.quote}, which ${status}; propose that again to get its outcome`;
    return refused(state, asked, { code: "differs_from_earlier", reason });
  }
  if (task.effects < MAX_EFFECTS) return matchEarlierRound(state, task, asked, hash);
  const reason = `a task may propose ${MAX_EFFECTS} effects; split it into several tasks`;
  return refused(state, asked, { code: "too_large", reason });
}

/** The task's earlier effects that this proposal could be a repeat of. */
function* candidatesFor(
  state: CouncilState,
  { unmatched }: CouncilTask,
  asked: AskedProposal,
  label: string | null,
): Generator<{ place: number; effect: TaskEffect }, void> {
  // A worker may label an effect. A proposal with the same label is then compared with that effect alone.
  const labelled = label === null ? [] : (state.labels.get(labelKey(asked, label)) ?? []);
  for (const place of labelled.toReversed()) {
    const effect = effectAt(state, asked, place);
    if (effect?.label === label && (!effect.noEffect || unmatched.includes(place))) return yield { place, effect };
  }
  for (const place of unmatched) {
    const effect = effectAt(state, asked, place);
    if (effect?.action === asked.name && (label === null || effect.label === null)) yield { place, effect };
  }
}

/** Each effect of an earlier round answers one equal proposal of this round. */
function matchEarlierRound(
  state: CouncilState,
  { round, effects }: CouncilTask,
  asked: AskedProposal,
  hash: string,
): VerdictEvent | undefined {
  if (!round || actionIn(inForce(state), asked.name)?.repeatable) return undefined;
  for (const { round: lastAnswered, ...original } of state.drawn.get(drawnKey(asked.mission, round, hash)) ?? []) {
    const effect = effectAt(state, { mission: asked.mission, task: original.task }, original.place);
    if (lastAnswered !== round.path && effect?.hash === hash && !effect.noEffect)
      return matched(state, asked, effect, effects + 1, original);
  }
  return undefined;
}

function matched(
  state: CouncilState,
  asked: AskedProposal,
  { proposal: earlier, key, outcome }: TaskEffect,
  place: number,
  original: EffectAddress | null,
): VerdictEvent {
  const open = state.proposals.get(earlier);
  const match = { earlier, place, key, outcome, parkedOn: open ? parkedOn(open) : null, original };
  return { type: "ProposalMatched", ...nameOf(asked), task: asked.task, ...match };
}

// A retry repeats nothing. Each effect of a task has a number, and a later attempt's proposal is matched to it.
import { keyOf } from "../../infra/shell/table.ts";
import type { Of } from "../../schemas/batches.ts";
import type { AttemptEnding } from "../../schemas/events/missions.ts";
import { clip, type Payload, pack } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { digest } from "../../schemas/values/digest.ts";
import { type AskedProposal, refused } from "./endings.ts";
import {
  type CouncilState,
  type CouncilTask,
  nameOf,
  type Proposal,
  type ProposalEndEvent,
  type TaskAddress,
  type TaskEffect,
  taskKey,
} from "./state.ts";

const MAX_EFFECTS = 10_000;
const QUOTE_LENGTH = 300;

/** The idempotency key of the task's effect with this number. */
export function effectKey(state: CouncilState, { mission, task }: TaskAddress, place: number): string {
  return digest(keyOf(state.logId, state.missions.must(mission).scope, mission, task, place));
}

const hashOf = ({ name, value }: { name: string; value: Payload }) => digest(keyOf(name, value.text));

/** The earlier effects, with their numbers, that this proposal could be a repeat of. */
function candidatesFor({ effects, unmatched }: CouncilTask, action: string, label: string | null) {
  const numbered = (number: number) => {
    const effect = effects[number - 1];
    return effect ? [{ number, effect }] : [];
  };
  // A worker may label an effect. A proposal with the same label is then compared with that effect alone.
  const hasLabel = (effect: TaskEffect | null, index: number) =>
    effect?.label === label && (!effect.noEffect || unmatched.includes(index + 1));
  const labelled = label === null ? -1 : effects.findLastIndex(hasLabel);
  if (labelled >= 0) return numbered(labelled + 1);
  return unmatched
    .flatMap(numbered)
    .filter(({ effect }) => effect.action === action && (label === null || effect.label === null));
}

/** Returns the match or the refusal that answers the proposal, or undefined if it asks for a new effect. */
export function matchEarlier(
  state: CouncilState,
  task: CouncilTask,
  asked: AskedProposal,
  label: string | null,
): VerdictEvent | undefined {
  if (task.effects.length === 0) return undefined;
  const hash = hashOf(asked);
  const candidates = candidatesFor(task, asked.name, label);
  const match = candidates.find(({ effect }) => effect.hash === hash);
  if (match) {
    const { proposal: earlier, outcome } = match.effect;
    const parkedOn = state.proposals.get(earlier)?.parkedOn ?? null;
    const place = match.number;
    const key = effectKey(state, asked, place);
    return { type: "ProposalMatched", ...nameOf(asked), task: asked.task, earlier, place, key, outcome, parkedOn };
  }
  const declined = task.declined.find((earlier) => earlier.hash === hash);
  if (declined) return refused(state, asked, declined);
  const other = candidates.find(({ effect }) => !effect.noEffect)?.effect;
  if (other) {
    const status = other.outcome ? "was applied" : "is under way";
    const reason = `this task already proposed ${other.action} ${other.quote}, which ${status}; propose that again to get its outcome`;
    return refused(state, asked, { code: "differs_from_earlier", reason });
  }
  if (task.effects.length < MAX_EFFECTS) return undefined;
  const reason = `a task may propose ${MAX_EFFECTS} effects; split it into several tasks`;
  return refused(state, asked, { code: "too_large", reason });
}

export function addEffect(state: CouncilState, event: Of<VerdictEvent, "ProposalAdmitted">): void {
  if (event.place === null || !state.tasks.get(taskKey(event))) return;
  const task = state.tasks.edit(taskKey(event));
  const { proposal, name: action, label } = event;
  const quote = clip(event.value.text, QUOTE_LENGTH);
  const hash = hashOf(event);
  task.effects[event.place - 1] = {
    proposal,
    action,
    hash,
    quote,
    label,
    outcome: null,
    noEffect: false,
    retryable: false,
  };
  // No attempt has proposed what a person changed it into.
  if (event.replaces !== null && !task.unmatched.includes(event.place)) task.unmatched.push(event.place);
}

export function noteMatch(state: CouncilState, event: Of<VerdictEvent, "ProposalMatched">): void {
  const task = state.tasks.edit(taskKey(event));
  task.unmatched = task.unmatched.filter((number) => number !== event.place);
}

/** A new attempt has not yet proposed any of the earlier effects again. */
export function unmatchEffects(task: CouncilTask): void {
  task.unmatched = task.effects.flatMap((place, index) => (place ? [index + 1] : []));
}

export function endEffect(state: CouncilState, proposal: Proposal, event: ProposalEndEvent): void {
  if (proposal.place === null || !state.tasks.get(taskKey(event))) return;
  const task = state.tasks.edit(taskKey(event));
  if (event.type === "ProposalRefused" && (event.code === "rejected" || event.code === "changed")) {
    task.declined.push({ hash: hashOf(proposal), code: event.code, reason: event.reason });
  }
  const place = task.effects[proposal.place - 1];
  if (place?.proposal !== proposal.proposal) return;
  if (event.type === "ProposalFulfilled") {
    place.outcome = { encoding: "json", text: `{"receipt":${event.value.text},"status":"applied"}` };
  } else {
    const [status, rules] = event.type === "ProposalRefused" ? ["refused", event.rules] : ["failed", []];
    const outcome = pack({ status, code: event.code, reason: event.reason, rules });
    // An answer that an attempt was dropped to wait for must be kept, or the next would ask and wait again, for ever.
    Object.assign(place, { noEffect: true, retryable: !proposal.wasParked, outcome });
  }
}

/**
 * A refusal holds no place against a retry. But an attempt that only resumes another must be told the refusals that
 * the other acted on, or it would take a different way and make the effects of both.
 */
export function forgetRefusals(task: CouncilTask, how: AttemptEnding): void {
  if (how === "parked") return;
  const actedOn = how === "lost" ? task.effects.findLastIndex((place) => place && !place.noEffect) : -1;
  task.effects = task.effects.map((place, index) => (place?.retryable && index > actedOn ? null : place));
}

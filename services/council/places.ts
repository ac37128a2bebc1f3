// A retry repeats nothing. Each effect of a task has a number, and a later attempt's proposal is matched to it.
import { keyOf } from "../../infra/shell/table.ts";
import type { Of } from "../../schemas/batches.ts";
import type { AttemptEnding } from "../../schemas/events/missions.ts";
import { clip, type Payload, pack } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { digest } from "../../schemas/values/digest.ts";
import { type Asked, refused } from "./endings.ts";
import { type EffectPlace, type Proposal, type State, type Task, taskKey } from "./state.ts";

const MAX_EFFECTS = 10_000;
const QUOTE_LENGTH = 300;

type Ending = Of<VerdictEvent, "ProposalRefused" | "ProposalFailed" | "ProposalFulfilled">;

export function effectKey(state: State, { mission, task }: { mission: string; task: string }, place: number): string {
  return digest(keyOf(state.logId, state.missions.must(mission).scope, mission, task, place));
}

const hashOf = ({ name, value }: { name: string; value: Payload }) => digest(keyOf(name, value.text));

/** What answers the proposal in place of a new effect, if anything does. */
export function matchEarlier(state: State, task: Task, asked: Asked, label: string | null): VerdictEvent | undefined {
  if (task.places.length === 0) return undefined;
  const hash = hashOf(asked);
  const unmatched = (index: number) => task.unmatched.includes(index + 1);
  const labelled = (place: EffectPlace | null, index: number) =>
    place?.label === label && (!place.void || unmatched(index));
  const named = label === null ? -1 : task.places.findLastIndex(labelled);
  // A named effect is told by its name, so it is no candidate for a proposal of another name.
  const candidates = (named >= 0 ? [named + 1] : task.unmatched).flatMap((number) => {
    const place = task.places[number - 1];
    return place && (named >= 0 || (place.action === asked.name && (label === null || place.label === null)))
      ? [{ number, place }]
      : [];
  });

  const match = candidates.find(({ place }) => place.hash === hash);
  if (match) {
    const { mission, proposal, task: path } = asked;
    const { proposal: earlier, outcome } = match.place;
    const parkedOn = state.proposals.get(earlier)?.parkedOn ?? null;
    const key = effectKey(state, asked, match.number);
    return {
      type: "ProposalMatched",
      mission,
      proposal,
      task: path,
      earlier,
      place: match.number,
      key,
      outcome,
      parkedOn,
    };
  }
  const declined = task.declined.find((earlier) => earlier.hash === hash);
  if (declined) return refused(state, asked, declined);
  const other = candidates.find(({ place }) => !place.void)?.place;
  if (other) {
    const reason = `this task already proposed ${other.action} ${other.quote}, which ${other.outcome ? "was applied" : "is under way"}; propose that again to get its outcome`;
    return refused(state, asked, { code: "differs_from_earlier", reason });
  }
  if (task.places.length < MAX_EFFECTS) return undefined;
  return refused(state, asked, {
    code: "too_large",
    reason: `a task may propose ${MAX_EFFECTS} effects; split it into several tasks`,
  });
}

export function takePlace(state: State, event: Of<VerdictEvent, "ProposalAdmitted">): void {
  if (event.place === null || !state.tasks.get(taskKey(event))) return;
  const task = state.tasks.edit(taskKey(event));
  const { proposal, name: action, label } = event;
  const quote = clip(event.value.text, QUOTE_LENGTH);
  task.places[event.place - 1] = {
    proposal,
    action,
    hash: hashOf(event),
    quote,
    label,
    outcome: null,
    void: false,
    fleeting: false,
  };
  // No attempt has proposed what a person changed it into.
  if (event.replaces !== null && !task.unmatched.includes(event.place)) task.unmatched.push(event.place);
}

export function noteMatch(state: State, event: Of<VerdictEvent, "ProposalMatched">): void {
  const task = state.tasks.edit(taskKey(event));
  task.unmatched = task.unmatched.filter((number) => number !== event.place);
}

export function reopenPlaces(task: Task): void {
  task.unmatched = task.places.flatMap((place, index) => (place ? [index + 1] : []));
}

export function settlePlace(state: State, proposal: Proposal, event: Ending): void {
  if (proposal.place === null || !state.tasks.get(taskKey(event))) return;
  const task = state.tasks.edit(taskKey(event));
  if (event.type === "ProposalRefused" && (event.code === "rejected" || event.code === "changed")) {
    task.declined.push({ hash: hashOf(proposal), code: event.code, reason: event.reason });
  }
  const place = task.places[proposal.place - 1];
  if (place?.proposal !== proposal.proposal) return;
  if (event.type === "ProposalFulfilled") {
    place.outcome = { encoding: "json", text: `{"receipt":${event.value.text},"status":"applied"}` };
  } else {
    const [status, rules] = event.type === "ProposalRefused" ? ["refused", event.rules] : ["failed", []];
    const outcome = pack({ status, code: event.code, reason: event.reason, rules });
    // An answer that an attempt was dropped to wait for must be kept, or the next would ask and wait again, for ever.
    Object.assign(place, { void: true, fleeting: !proposal.wasParked, outcome });
  }
}

/**
 * A refusal holds no place against a retry. But an attempt that only resumes another must be told the refusals that
 * the other acted on, or it would take a different way and make the effects of both.
 */
export function forgetRefusals(task: Task, how: AttemptEnding): void {
  if (how === "parked") return;
  const actedOn = how === "lost" ? task.places.findLastIndex((place) => place && !place.void) : -1;
  task.places = task.places.map((place, index) => (place?.fleeting && index > actedOn ? null : place));
}

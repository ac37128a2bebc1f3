// A retry repeats nothing. A proposal is matched to the earlier effects of its task and, where a model draws the steps
// of each round afresh, to those of the loop's earlier rounds.

import type { Of } from "../../schemas/batches.ts";
import { clip, MAX_PAYLOAD_BYTES, pack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { drawnKey, effectAt, givenHash, hashesOf, isRepeat, labelKey, predecessorsOf } from "./effects.ts";
import type { AskedProposal } from "./endings.ts";
import { matched, refused } from "./endings.ts";
import { actionIn, inForce } from "./policies.ts";
import { answerRework } from "./rework.ts";
import type { CouncilState, CouncilTask, TaskEffect } from "./state.ts";
import { nameOf } from "./state.ts";

const MAX_EFFECTS = 100_000;
const QUOTE_LENGTH = 300;
/** How many earlier effects go back to a worker, to be compared once they are migrated. */
const MAX_RETURNED = 20;

/** Returns whether an earlier effect has answered the proposal. A repeat gets its outcome, whatever has changed since. */
export function* answerFromEarlier(
  state: CouncilState,
  task: CouncilTask,
  asked: AskedProposal,
  event: Of<WorkerEvent, "Proposed">,
  at: number,
): Generator<VerdictEvent, boolean> {
  const answer = matchEarlier(state, task, asked, event);
  if (!answer) return false;
  const differs = "code" in answer && answer.code === "differs_from_earlier";
  const candidates = differs ? [...candidatesFor(state, task, asked, event.label)] : [];
  const earlier =
    answer.type === "ProposalMatched"
      ? answer.earlier
      : candidates.find(({ effect }) => !effect.noEffect)?.effect.proposal;
  if (earlier === undefined) yield answer;
  else yield* answerRework(state, asked, earlier, answer, at);
  return true;
}

/** Returns the match or the refusal that answers the proposal, or undefined if it asks for a new effect. */
function matchEarlier(
  state: CouncilState,
  task: CouncilTask,
  asked: AskedProposal,
  { label, given }: Pick<Of<WorkerEvent, "Proposed">, "label" | "given">,
): VerdictEvent | undefined {
  if (task.effects === 0 && !task.round) return undefined;
  const hashes = hashesOf({ ...asked, given });
  let other: TaskEffect | undefined;
  let changed: TaskEffect | undefined;
  let latestRetry = 0;
  for (const { place, effect } of candidatesFor(state, task, asked, label)) {
    if (isRepeat(effect, hashes)) return matched(state, asked, effect, place, null);
    if (effect.noEffect) continue;
    other ??= effect;
    latestRetry = Math.max(latestRetry, effect.retries);
    if (effect.changedFrom.some((request) => isRepeat(request, hashes))) changed ??= effect;
  }
  const declined = task.declined.findLast((earlier) => isRepeat(earlier, hashes));
  if (declined) return refused(state, asked, declined);
  if (changed) {
    const reason = `a person changed this request to ${clip(changed.value.text, QUOTE_LENGTH)}`;
    return refused(state, asked, { code: "changed", reason, changedTo: changed.value });
  }
  const [predecessor] = predecessorsOf(state, asked, asked.name, hashes);
  // An unmatched effect of a later retry may be the undone one made anew in other words, so it must be matched first.
  const redoes = predecessor && isRepeat(predecessor, hashes) && latestRetry <= predecessor.retries;
  // In rework, a changed input takes the place of the effect that was undone for it, and leaves the next one alone.
  const takesOver = redoes || (predecessor && state.unfounded.get(other?.proposal ?? ""));
  if (other && !takesOver && !task.additions.includes(hashes.hash)) {
    const status = other.outcome ? "was applied" : "is under way";
    const reason = `this task already proposed ${other.action} ${clip(other.value.text, QUOTE_LENGTH)}, which ${status}; propose that again to get its outcome`;
    return refused(state, asked, { code: "differs_from_earlier", reason });
  }
  if (task.effects < MAX_EFFECTS) return matchEarlierRound(state, task, asked, givenHash(hashes));
  const reason = `a task may propose ${MAX_EFFECTS} effects; split it into several tasks`;
  return refused(state, asked, { code: "too_large", reason });
}

/** For a worker that has another version of the action than the task began with. Only it can migrate an input. */
export function matchOrReturn(
  state: CouncilState,
  task: CouncilTask,
  asked: AskedProposal,
  event: Of<WorkerEvent, "Proposed">,
): VerdictEvent {
  const answer = matchEarlier(state, task, asked, event);
  if (answer && !("code" in answer && answer.code === "differs_from_earlier")) return answer;
  const earlier: { version: string; value: string }[] = [];
  let bytes = 0;
  for (const { effect } of candidatesFor(state, task, asked, event.label)) {
    bytes += Buffer.byteLength(effect.value.text);
    if (earlier.length === MAX_RETURNED || bytes > MAX_PAYLOAD_BYTES) break;
    earlier.push({ version: effect.version, value: effect.value.text });
  }
  return { type: "ProposalReturned", ...nameOf(asked), task: asked.task, earlier: pack(earlier) };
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
    // An action that is gone may be this one, renamed with no `formerly`.
    const mayBeSame = effect && (effect.action === asked.name || !actionIn(inForce(state), effect.action));
    if (mayBeSame && (label === null || effect.label === null)) yield { place, effect };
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
    if (lastAnswered !== round.path && effect && givenHash(effect) === hash && !effect.noEffect)
      return matched(state, asked, effect, effects + 1, original);
  }
  return undefined;
}

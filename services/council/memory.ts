import { keyOf } from "../../infra/shell/table.ts";
import type { GateSubject, Gates } from "../../policy/gate.ts";
import { type Lesson, MEMORY_FACT, RecallQuery } from "../../schemas/definitions/memory.ts";
import { pack, unpack } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { originOf } from "../../schemas/ids.ts";
import type { JsonObject } from "../../schemas/values/json.ts";
import { fulfilled, parked, refused } from "./endings.ts";
import { reviewAll } from "./review-timers.ts";
import type { CouncilState, EvidenceNode, Proposal, ProposalEndEvent } from "./state.ts";
import { taskKey } from "./state.ts";

// A scope's memory is the list of its claims about each subject. `evidence.ts` adds to it.

/** What one recall may give. */
const MAX_RECALLED_LENGTH = 100_000;

/** Answers a read of the scope's memory. The read rests on each claim that it gives. */
export function recall(state: CouncilState, proposal: Proposal, gates: Gates, subject: GateSubject): VerdictEvent {
  const query = RecallQuery.safeParse(subject.value).data;
  if (!query) return refused(state, proposal, { code: "invalid_input", reason: "a recall needs a subject" });
  const list = keyOf(subject.mission.scope, query.about);
  const lessons: (Lesson & JsonObject)[] = [];
  let room = MAX_RECALLED_LENGTH;
  for (let index = state.memory.length(list) - 1; index >= 0 && lessons.length < query.limit && room > 0; index--) {
    const { id, value, mission, task, name, retracted } = state.evidence.must(state.memory.at(list, index) ?? "");
    if (retracted && mission !== proposal.mission && state.reworking.get(keyOf(mission, task)) !== undefined)
      return parked(
        proposal,
        "repair",
        `mission ${mission} is working out its retracted claim about ${query.about} anew`,
      );
    if (retracted) continue;
    lessons.push({ id, statement: unpack(value), mission, worker: name });
    room -= value.text.length;
  }
  const refusal = gates.read(MEMORY_FACT, subject, lessons);
  if (refusal) return refused(state, proposal, refusal);
  return fulfilled(state, { ...proposal, evidence: lessons.map(({ id }) => id) }, pack(lessons));
}

/** Until the task has its new result, other missions would recall nothing, and act on that. */
export function noteAwaitedRework(state: CouncilState, { mission, task }: EvidenceNode): void {
  if (state.missions.get(mission) || state.ended.get(mission)?.failed === false)
    state.reworking.set(keyOf(mission, task), state.counts.get("attempts") ?? 0);
}

/** With no `result`, the mission has ended. */
export function noteReworked(state: CouncilState, mission: string, result?: ProposalEndEvent): void {
  const isOver = (key: string, attempt: number) =>
    result
      ? key === taskKey(result) && originOf(result.proposal).attempt > attempt
      : key.startsWith(keyOf(mission, ""));
  const over = state.reworking.entries().filter(([key, attempt]) => isOver(key, attempt));
  if (over.length === 0) return;
  for (const [key] of over) state.reworking.delete(key);
  reviewAll(state, ({ waitsFor }) => waitsFor?.on === "repair");
}

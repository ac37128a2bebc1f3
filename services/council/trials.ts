import { AT_ONCE } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { originOf } from "../../schemas/ids.ts";
import { excess, INTAKE, reviewHalts } from "./debt.ts";
import type { CouncilDecision, CouncilState, ProposalEndEvent } from "./state.ts";
import { taskKey } from "./state.ts";

// A fix is only a claim. A few missions are let through to try it, and the debt is cleared once the worker that met the
// cause has succeeded without meeting it again, or those missions are done. If the cause comes back, the fix has failed.

const TRIAL_MISSIONS = 3;
const AT_INTAKE = "intake";

export function* conductTrials(state: CouncilState, at: number): CouncilDecision {
  const trials = state.trials.values().sort((a, b) => (a.cause < b.cause ? -1 : 1));
  const underWay = state.onTrial.count();
  const passed = trials.find(({ passed, missionsDone }) => passed || (missionsDone > 0 && underWay === 0));
  if (passed) {
    const { cause, reason, by } = passed;
    return yield { type: "DebtCleared", cause, units: state.debts.must(cause).units, reason, by };
  }
  if (trials.every(({ missionsDone }) => underWay + missionsDone >= TRIAL_MISSIONS)) return;
  const halted = Array.from(state.halts.entries(), ([subject]) => subject).sort();
  const candidates = halted.filter(
    (subject) => !state.onTrial.get(subject) && (subject !== INTAKE || state.waitingMissions.length(AT_INTAKE) > 0),
  );
  const subject = candidates.findLast((each) => excess(state, each, at, true) === undefined);
  if (subject === undefined) return;
  yield {
    type: "TrialOrdered",
    mission: subject === INTAKE ? (state.waitingMissions.at(AT_INTAKE, 0) ?? "") : subject,
  };
}

export function evolveTrials(state: CouncilState, event: Of<VerdictEvent, "FixNoted" | "TrialOrdered">): void {
  if (event.type === "FixNoted") {
    const { cause, reason, by } = event;
    state.trials.set(cause, {
      cause,
      reason,
      by,
      afterAttempt: state.counts.get("attempts") ?? 0,
      missionsDone: 0,
      passed: false,
    });
    reviewHalts(state);
  } else {
    state.onTrial.set(event.mission, true);
    skipAdmitted(state);
    state.timers.set(`restore:${event.mission}`, AT_ONCE);
  }
  review(state);
}

/** The debt of the cause was cleared, or has grown. */
export function endTrial(state: CouncilState, cause: string): void {
  if (!state.trials.get(cause)) return;
  state.trials.delete(cause);
  if (state.trials.count() === 0) for (const [mission] of state.onTrial.entries()) state.onTrial.delete(mission);
  review(state);
}

export function noteResultForTrials(state: CouncilState, event: ProposalEndEvent): void {
  for (const { cause, afterAttempt } of state.trials.values()) {
    const worker = state.tasks.must(taskKey(event)).origin.worker;
    if (originOf(event.proposal).attempt > afterAttempt && state.debts.must(cause).worker === worker)
      state.trials.edit(cause).passed = true;
  }
  review(state);
}

export function noteStartForTrials(state: CouncilState, mission: string): void {
  if (state.halts.get(INTAKE) === undefined) return;
  state.waitingMissions.push(AT_INTAKE, mission);
  review(state);
}

export function noteHaltForTrials(state: CouncilState, { mission, halted }: Of<VerdictEvent, "HaltSet">): void {
  if (mission === null && !halted) state.waitingMissions.clear(AT_INTAKE);
  review(state);
}

/** Call just before the mission is forgotten. */
export function noteEndForTrials(state: CouncilState, mission: string, isDone: boolean): void {
  if (isDone && state.onTrial.get(mission))
    for (const { cause } of state.trials.values()) state.trials.edit(cause).missionsDone++;
  if (state.onTrial.get(mission)) state.onTrial.delete(mission);
  if (state.halts.get(INTAKE) !== undefined) skipAdmitted(state, mission);
  review(state);
}

function skipAdmitted(state: CouncilState, ending?: string): void {
  state.waitingMissions.shiftWhile(
    AT_INTAKE,
    (id) => id === ending || state.onTrial.get(id) === true || !state.missions.get(id),
  );
}

function review(state: CouncilState): void {
  if (state.trials.count() > 0) state.timers.set("trial:", AT_ONCE);
}

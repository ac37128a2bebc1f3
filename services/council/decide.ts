// The council's core: which input goes to which rule.

import type { Core, Input } from "../../infra/shell/core.ts";
import { splitTimer } from "../../infra/shell/timers.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Command } from "../../schemas/events/commands.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import { admit } from "./admission.ts";
import { onDeadline, onEffect, onFacts, onVote, review } from "./answers.ts";
import { settleSpend } from "./budgets.ts";
import { clear, settled } from "./closing.ts";
import { addDebt, restore } from "./debt.ts";
import { evolve, rewindTimes } from "./evolve.ts";
import { resume } from "./judging.ts";
import { followMissions, isFollowed } from "./missions.ts";
import { onCommand } from "./people.ts";
import { firstIn } from "./queues.ts";
import { onExecutorStart } from "./releases.ts";
import { orderRepair, passRetraction, uphold } from "./retraction.ts";
import { type CouncilDecision, type CouncilState, openState, taskKey } from "./state.ts";
import { conductTrials } from "./trials.ts";
import { undoBlock } from "./undoing.ts";

const reads = ["effects", "missions", "commands", "votes", "proposals"] as const;

const INPUTS = new Set<Delivery<(typeof reads)[number]>["event"]["type"]>([
  ...(["EffectApplied", "EffectFailed", "EffectSkipped", "EffectAccepted", "EffectUnknown", "EffectDoubted"] as const),
  ...(["PublishPolicy", "CancelMission", "AnswerRequest", "SetPause", "SettleEffect"] as const),
  ...(["InputMigrated", "RestartNoted", "RetractEvidence", "RecordFix", "ReleaseMission"] as const),
  ...(["FactsFetched", "VoteCast", "Proposed", "SpendReported", "WorkaroundReported"] as const),
]);

export const council: Core<"verdicts", CouncilState> = {
  journal: "verdicts",
  version: 2,
  layout: 9,
  reads,
  open: openState,
  takes: ({ event, topic }) =>
    topic === "missions" ? isFollowed(event as MissionEvent) : (INPUTS as Set<string>).has(event.type),
  decide,
  evolve,
  rewind: rewindTimes,
  usesLargeValues: true,
};

function* decide(state: CouncilState, { at, cause, timer, observed }: Input<"verdicts">): CouncilDecision {
  if (timer !== null) return yield* onTimer(state, timer, at);
  if (observed?.type === "Restarted") return yield { type: "RestartNoted" };
  if (!cause) return;
  const { event, signer, topic } = cause as Delivery<(typeof reads)[number]>;
  if (event.type === "Proposed") yield* admit(state, event, cause, observed, at);
  else if (event.type === "SpendReported") yield* settleSpend(state, event, cause.writer, at);
  else if (event.type === "WorkaroundReported") yield* onWorkaround(state, event, cause.writer, at);
  else if (event.type === "FactsFetched") yield* onFacts(state, event, signer, at);
  else if (event.type === "VoteCast") yield* onVote(state, event, signer, at);
  else if (event.type === "RestartNoted") yield* onExecutorStart(state);
  else if (topic === "effects" && "key" in event) yield* onEffect(state, event, at);
  else if (topic === "missions") yield* followMissions(state, event as MissionEvent, at);
  else yield* onCommand(state, event as Command, signer, observed, at);
}

function* onTimer(state: CouncilState, timer: string, at: number): CouncilDecision {
  const [kind, subject] = splitTimer(timer);
  if (kind === "clear") yield* clear(state, subject, at);
  else if (kind === "settle") yield* settled(state, subject);
  else if (kind === "queue") yield* resume(state, firstIn(state, subject), "queue", at);
  else if (kind === "retract") yield* passRetraction(state, subject);
  else if (kind === "uphold") yield* uphold(state, subject);
  else if (kind === "repair") yield* orderRepair(state, subject);
  else if (kind === "undo") yield* undoBlock(state, subject, at);
  else if (kind === "trial") yield* conductTrials(state, at);
  else if (kind === "restore") yield* restore(state, subject, at);
  else yield* (kind === "review" ? review : onDeadline)(state, state.proposals.must(subject), at);
}

function* onWorkaround(
  state: CouncilState,
  event: Of<WorkerEvent, "WorkaroundReported">,
  writer: string,
  at: number,
): CouncilDecision {
  const { mission, attempt, cause, reason } = event;
  const grant = state.grants.get(String(attempt));
  if (grant?.holder === writer && grant.mission === mission)
    yield* addDebt(
      state,
      { mission, cause, how: "fallback", reason, worker: state.tasks.must(taskKey(grant)).origin.worker },
      at,
    );
}

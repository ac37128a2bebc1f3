// The council's core: which input goes to which rule.
import type { Core, Input } from "../../infra/shell/core.ts";
import { splitTimer } from "../../infra/shell/timers.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Command } from "../../schemas/events/commands.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import { admit } from "./admission.ts";
import { onDeadline, onEffect, onFacts, onVote, review } from "./answers.ts";
import { clear } from "./closing.ts";
import { evolve } from "./evolve.ts";
import { onCommand } from "./people.ts";
import { type Decision, openState, type State, taskKey } from "./state.ts";

const reads = ["effects", "missions", "commands", "votes", "proposals"] as const;

const INPUTS = new Set<Delivery<(typeof reads)[number]>["event"]["type"]>([
  ...(["EffectApplied", "EffectFailed", "EffectSkipped", "EffectAccepted", "EffectUnknown", "EffectDoubted"] as const),
  ...(["MissionStarted", "AttemptGranted", "LeasesExtended", "AttemptEnded", "TaskEnded", "MissionClosing"] as const),
  ...(["PublishPolicy", "CancelMission", "AnswerRequest", "SetPause", "SettleEffect"] as const),
  ...(["FactsFetched", "VoteCast", "Proposed"] as const),
]);

export const council: Core<"verdicts", State> = {
  journal: "verdicts",
  version: 1,
  reads,
  open: openState,
  takes: ({ event }) => (INPUTS as Set<string>).has(event.type),
  decide,
  evolve,
};

function* decide(state: State, { at, cause, timer, observed }: Input<"verdicts">): Decision {
  if (timer !== null) {
    const [kind, subject] = splitTimer(timer);
    if (kind === "clear") return yield* clear(state, subject, at);
    return yield* (kind === "review" ? review : onDeadline)(state, state.proposals.must(subject), at);
  }
  if (observed?.type === "Restarted") return yield { type: "RestartNoted" };
  if (!cause) return;
  const { event, signer, topic } = cause as Delivery<(typeof reads)[number]>;
  if (event.type === "Proposed") yield* admit(state, event, cause, observed, at);
  else if (event.type === "FactsFetched") yield* onFacts(state, event, signer, at);
  else if (event.type === "VoteCast") yield* onVote(state, event, signer, at);
  else if (topic === "effects" && "key" in event) yield* onEffect(state, event, at);
  else if (topic === "missions") yield* mirror(state, event as MissionEvent);
  else yield* onCommand(state, event as Command, signer, observed, at);
}

/** Copies what the council needs of the orchestrator's journal into its own, so that recovery is a fold of one topic. */
function* mirror(state: State, event: MissionEvent): Decision {
  switch (event.type) {
    case "MissionStarted":
      return yield {
        type: "MissionNoted",
        mission: event.mission,
        scope: event.scope,
        input: event.input,
        by: event.by,
      };
    case "AttemptGranted": {
      const { mission, task, attempt, worker, model, holder, expiresAt, input, capability } = event;
      return yield { type: "GrantNoted", mission, task, attempt, worker, model, holder, expiresAt, input, capability };
    }
    case "LeasesExtended":
      return yield { type: "LeasesNoted", attempts: event.attempts, expiresAt: event.expiresAt };
    case "AttemptEnded":
      return yield { type: "GrantRevoked", mission: event.mission, attempt: event.attempt };
    case "TaskEnded":
      if (state.tasks.get(taskKey(event))) yield { type: "TaskForgotten", mission: event.mission, task: event.task };
      return;
    case "MissionClosing":
      if (state.missions.get(event.mission))
        yield { type: "ClosingNoted", mission: event.mission, failed: event.status === "failed" };
  }
}

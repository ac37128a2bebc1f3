import { OPERATOR } from "../../infra/keys/keyring.ts";
import type { Command } from "../../schemas/events/commands.ts";
import { allowPublished, notePublished, orchestrator } from "../../services/orchestrator/decide.ts";
import { keepMessage } from "../../services/orchestrator/missions.ts";
import { revisitMission } from "../../services/orchestrator/retry.ts";
import type { OrchestratorDecision, OrchestratorState } from "../../services/orchestrator/state.ts";

// Commands that no service has read yet. They take effect before the release does, and can change what it finds.

/** Each command is taken to be permitted. */
export function applyQueued(state: OrchestratorState, commands: Command[]): void {
  for (const command of commands)
    for (const event of effectsOf(state, command)) orchestrator.evolve(state, event, Date.now());
}

function* effectsOf(state: OrchestratorState, command: Command): OrchestratorDecision {
  switch (command.type) {
    case "SendMessage":
      return yield* keepMessage(state, command, OPERATOR);
    case "RetryMission":
    case "UndoMission":
      return yield* revisitMission(state, command, OPERATOR);
    case "PublishPolicy":
      return yield* notePublished(state, command.catalog);
    case "ReleaseMission":
      return yield* allowPublished(state, command.mission);
  }
}

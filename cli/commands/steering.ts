// The commands that tell a mission, or the colony, something new.
import type { Command } from "commander";
import { type ActingFlags, act, actingCommand } from "../flags/acting.ts";
import { type CommonFlags, command } from "../flags/common.ts";
import { jsonArgument } from "../flags/json-argument.ts";

const steering = () => import("../../sdk/runtime/client/steering.ts");

export function addSteeringCommands(program: Command): void {
  command(program, "send <mission> <message>", "give a mission a message that its plan waits for, now or later")
    .argument("<payload>", "JSON, @FILE, or - for standard input")
    .option("--id <id>", "sending the same id again does nothing")
    .action(async (mission: string, message: string, given: string, flags: CommonFlags & { id?: string }) => {
      const payload = await jsonArgument("The payload", given);
      const { sendMessage } = await steering();
      await act(flags, `send ${message} to ${mission}`, (client) =>
        sendMessage(client, mission, message, payload, { id: flags.id }),
      );
    });

  actingCommand(program, "revise <mission>", "give a mission a new version of its objective")
    .argument("<objective>", "{ goal, boundaries, constraints, criteria }: JSON, @FILE, or - for standard input")
    .action(async (mission: string, given: string, flags: ActingFlags) => {
      const objective = await jsonArgument("The objective", given);
      const { reviseObjective } = await steering();
      await act(flags, `revise ${mission}`, (client, acting) => reviseObjective(client, mission, objective, acting));
    });

  actingCommand(
    program,
    "retract <mission> <evidence>",
    "withdraw evidence and all that rests on it; needs --note",
  ).action(async (mission: string, evidence: string, flags: ActingFlags) => {
    const { retract } = await steering();
    await act(flags, `retract ${evidence}`, (client, acting) => retract(client, mission, evidence, acting));
  });

  actingCommand(
    program,
    "fix <cause>",
    "put a cause's debt on trial, or close its breaker or finding; needs --note",
  ).action(async (cause: string, flags: ActingFlags) => {
    const { recordFix } = await steering();
    await act(flags, `fix ${cause}`, (client, acting) => recordFix(client, cause, acting));
  });
}

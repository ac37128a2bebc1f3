// What the commands that change something share: who acts, and how the outcome is told.
import { type Command, Option } from "commander";
import type { Client } from "../../sdk/runtime/client/client.ts";
import type { Acting } from "../../sdk/runtime/client/operations.ts";
import { print, printJson } from "../output/terminal.ts";
import { visiting } from "../process/with-log.ts";
import { type CommonFlags, command, list, withVariable } from "./common.ts";

export interface ActingFlags extends CommonFlags {
  by?: string;
  role?: string[];
  note?: string;
}

export function actingCommand(parent: Command, nameAndArguments: string, description: string): Command {
  return command(parent, nameAndArguments, description)
    .addOption(withVariable(new Option("--by <name>", "who acts; signs with their key if it is in --keys")))
    .option("--role <name>", "a role that the operator's key vouches for, for a person without a key", list)
    .option("--note <text>", "goes on record");
}

/** `operate` resolves with whether the command was decided. `what` names it, as in "approve 0-12-1". */
export async function act(
  flags: ActingFlags,
  what: string,
  operate: (client: Client, acting: Acting) => Promise<boolean>,
): Promise<void> {
  const acting = { by: flags.by || undefined, roles: flags.role, note: flags.note };
  await visiting(flags, async ({ client }) => {
    const decided = await operate(client, acting);
    const later =
      client.replyTimeoutMs === 0
        ? "Nothing is running on this log, so it takes effect on the next run."
        : "No service has answered yet. It takes effect when one reads it.";
    if (flags.json) printJson({ command: what, status: decided ? "done" : "recorded" });
    else print(decided ? `Done: ${what}.` : `Recorded: ${what}. ${later}`);
  });
}

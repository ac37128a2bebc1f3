import type { Command } from "commander";
import { type CommonFlags, command, logOptions } from "../options.ts";
import { print, printJson } from "../terminal.ts";

const BEGUN = [
  "The colony is paused. From now on, every effect is looked up before it is sent.",
  "Compare the log with your targets (pawl reconcile), go on (pawl resume), and run any lost missions again.",
  "Once they have ended, run: pawl restore end",
];

export function addRestoreCommands(program: Command): void {
  const restore = program.command("restore").description("go on safely from a log that was put back from a backup");
  command(restore, "begin", "pause, and look up every effect before it is sent; stop all services first").action(
    (flags: CommonFlags) => declare(flags, "beginRestore", BEGUN),
  );
  command(restore, "end", "send new effects without looking them up, once no lost work will be run again").action(
    (flags: CommonFlags) => declare(flags, "endRestore", ["New effects are sent without being looked up."]),
  );
}

/** It opens no cache, since those may be ahead of the log. */
async function declare(flags: CommonFlags, step: "beginRestore" | "endRestore", lines: string[]): Promise<void> {
  const { connect } = await import("../../sdk/connect.ts");
  const { Lifetime } = await import("../../sdk/lifetime.ts");
  const steps = await import("../../sdk/restore.ts");
  const host = await connect(logOptions(flags), "guest");
  const lifetime = new Lifetime(host);
  await lifetime.starting(steps[step](host));
  await lifetime.close();
  if (flags.json) printJson({ restoring: step === "beginRestore" });
  else for (const line of lines) print(line);
}

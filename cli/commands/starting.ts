// The commands of a first visit.
import type { Command } from "commander";
import { command } from "../flags/common.ts";

export function addStartingCommands(program: Command): void {
  // It heeds no PAWL_* variable, so that it never writes to a log that matters.
  program
    .command("demo")
    .description("watch a refund desk refuse bad refunds and survive a crash")
    .option("--data <dir>", "a folder with no log in it (default: a new temporary one)")
    .option("--json", "print the outcome alone, as JSON")
    .action(async (flags) => (await import("../demo/demo.ts")).demo(flags));
  command(program, "init <dir>", "write a working colony to edit").action(async (folder, flags) =>
    (await import("../init.ts")).init(folder, flags),
  );
}

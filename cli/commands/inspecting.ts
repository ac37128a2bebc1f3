// The commands that only look.
import { Argument, type Command } from "commander";
import type { RecordName } from "../../schemas/records.ts";
import { type CommonFlags, command, wholeNumber } from "../flags/common.ts";
import type { RecordFlags } from "../inspect/records.ts";
import { visiting } from "../process/with-log.ts";

const RECORD_NAMES: RecordName[] = ["objective", "evidence", "attempts", "backlog", "budget", "verifications"];

export function addInspectingCommands(program: Command): void {
  command(program, "status", "count the missions, and list what waits, is locked or is paused").action(
    async (flags: CommonFlags) => {
      const { showStatus } = await import("../inspect/status.ts");
      await visiting(flags, ({ client }) => showStatus(client, flags));
    },
  );

  command(program, "explain <id>", "tell a mission's whole story, given its id or an open proposal's").action(
    async (id: string, flags: CommonFlags) => {
      const { showStory } = await import("../inspect/story.ts");
      await visiting(flags, ({ client }) => showStory(client, id, flags));
    },
  );

  command(program, "approvals", "list what waits for a person").action(async (flags: CommonFlags) => {
    const { showApprovals } = await import("../inspect/approvals.ts");
    await visiting(flags, ({ client }) => showApprovals(client, flags));
  });

  command(program, "records <mission>", "show a mission's six records, or one of them")
    .addArgument(new Argument("[record]").choices(RECORD_NAMES))
    .option("--limit <n>", "how many of each list's latest rows", wholeNumber)
    .option("--skip <n>", "leave out this many of the latest", wholeNumber)
    .action(async (mission: string, record: RecordName | undefined, flags: RecordFlags) => {
      const { showRecords } = await import("../inspect/records.ts");
      await visiting(flags, ({ client }) => showRecords(client, mission, record, flags));
    });

  command(program, "debt", "list what was worked around and is not fixed, and what that has halted").action(
    async (flags: CommonFlags) => {
      const { showDebt } = await import("../inspect/status.ts");
      await visiting(flags, ({ client }) => showDebt(client, flags));
    },
  );
}

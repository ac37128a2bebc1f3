// The commands that only look.
import type { Command } from "commander";
import { type CommonFlags, command } from "../options.ts";
import { visiting } from "../visiting.ts";

export function addInspectingCommands(program: Command): void {
  command(program, "status", "count the missions, and list what waits, is locked or is paused").action(
    async (flags: CommonFlags) => {
      const { showStatus } = await import("../views/status.ts");
      await visiting(flags, ({ client }) => showStatus(client, flags));
    },
  );

  command(program, "explain <id>", "tell a mission's whole story, given its id or an open proposal's").action(
    async (id: string, flags: CommonFlags) => {
      const { showStory } = await import("../views/story.ts");
      await visiting(flags, ({ client }) => showStory(client, id, flags));
    },
  );

  command(program, "approvals", "list what waits for a person").action(async (flags: CommonFlags) => {
    const { showApprovals } = await import("../views/approvals.ts");
    await visiting(flags, ({ client }) => showApprovals(client, flags));
  });
}

import type { Command } from "commander";
import { type CommonFlags, command, logOptions } from "../options.ts";
import { print, printJson } from "../terminal.ts";

export function addEvidenceCommands(program: Command): void {
  command(program, "audit", "check every signature and chain, and recompute every decision").action(
    async (flags: CommonFlags) => {
      const [{ connect }, { auditLog }] = await Promise.all([import("../../sdk/connect.ts"), import("../../sdk/audit.ts")]);
      const { hub } = await connect(logOptions(flags), "guest");
      try {
        const report = await auditLog(hub);
        process.exitCode = report.ok ? 0 : 1;
        if (flags.json) return printJson(report);
        for (const problem of report.problems) print(problem);
        print(`The audit ${report.ok ? "is clean" : "failed"}: ${report.records} records, ${report.decisions} decisions.`);
      } finally {
        hub.stop();
        await hub.log.close();
      }
    },
  );
}

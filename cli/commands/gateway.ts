// `pawl dev`, and the gateway's tokens.
import type { Command } from "commander";
import { type GatewayFlags, withGatewayFlags } from "../gateway/flags.ts";
import { addTokenCommands } from "../gateway/tokens.ts";
import { withHostFlags } from "../hosting.ts";
import { command } from "../options.ts";

export function addGatewayCommands(program: Command): void {
  const dev = command(program, "dev <colony>", "run every service here, with the API and the console");
  withGatewayFlags(withHostFlags(dev))
    .option("--as <name>", "whom the link signs in (default: your user name)")
    .action(async (file: string, flags: GatewayFlags & { as?: string }) => {
      const { develop } = await import("../gateway/develop.ts");
      await develop(file, flags);
    });
  addTokenCommands(program);
}

#!/usr/bin/env node
// Exit codes: 0 fine, 1 a failed mission or check, 2 bad usage or input.
import { Command, CommanderError } from "commander";
import { InputError, LogError, messageOf } from "../schemas/errors.ts";
import { addEvidenceCommands } from "./commands/evidence.ts";
import { addGatewayCommands } from "./commands/gateway.ts";
import { addMcpCommands } from "./commands/mcp.ts";
import { addReliabilityCommands } from "./commands/reliability.ts";
import { addRunningCommands } from "./commands/running.ts";
import { remark } from "./terminal.ts";

const program = new Command("pawl")
  .description("Workers propose. A council verifies. An executor acts exactly once. The log remembers.")
  .exitOverride();
addRunningCommands(program);
addGatewayCommands(program);
addEvidenceCommands(program);
addReliabilityCommands(program);
addMcpCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const expected = error instanceof InputError || error instanceof LogError;
    remark(expected || !(error instanceof Error) ? `pawl: ${messageOf(error)}` : String(error.stack));
    process.exitCode = error instanceof InputError ? 2 : 1;
  }
}

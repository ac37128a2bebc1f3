#!/usr/bin/env node
// Exit codes: 0 fine, 1 a failed mission or check, 2 bad usage or input.
import { Command, CommanderError } from "commander";
import { exitProcess } from "../infra/async/strays.ts";
import { InputError, LogError, messageOf } from "../schemas/errors.ts";
import { addDeployingCommands } from "./commands/deploying.ts";
import { addEvidenceCommands } from "./commands/evidence.ts";
import { addInspectingCommands } from "./commands/inspecting.ts";
import { addMcpCommands } from "./commands/mcp.ts";
import { addOperatingCommands } from "./commands/operating.ts";
import { addReliabilityCommands } from "./commands/reliability.ts";
import { addRunningCommands } from "./commands/running.ts";
import { addStartingCommands } from "./commands/starting.ts";
import { addSteeringCommands } from "./commands/steering.ts";
import { addTokenCommands } from "./commands/tokens.ts";
import { loadEnvFiles } from "./flags/env-file.ts";
import { flushed, remark } from "./output/terminal.ts";
import { manifest } from "./package.ts";

// A reader that leaves, as `head` does, changes nothing but the output: work goes on, and the exit code holds.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

function createProgram(): Command {
  const program = new Command("pawl")
    .description("Workers propose. A council verifies. An executor acts exactly once. The log remembers.")
    .version(manifest.version)
    .option("--env-file <file>", "read variables from this file; may be repeated")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (message) => remark(message.trimEnd()) })
    .exitOverride();
  addStartingCommands(program.commandsGroup("Start:"));
  addRunningCommands(program.commandsGroup("Run:"));
  addMcpCommands(program);
  addInspectingCommands(program.commandsGroup("Look:"));
  addOperatingCommands(program.commandsGroup("Operate:"));
  addSteeringCommands(program);
  addDeployingCommands(program.commandsGroup("Deploy:"));
  addTokenCommands(program);
  addEvidenceCommands(program.commandsGroup("Prove:"));
  addReliabilityCommands(program.commandsGroup("Measure:"));
  return program;
}

try {
  loadEnvFiles(process.argv.slice(2));
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const expected = error instanceof InputError || error instanceof LogError;
    remark(expected || !(error instanceof Error) ? `pawl: ${messageOf(error)}` : String(error.stack));
    process.exitCode = error instanceof InputError ? 2 : 1;
  }
}

// A colony may hold sockets or timers of its own, which would keep a finished command alive.
await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
exitProcess();

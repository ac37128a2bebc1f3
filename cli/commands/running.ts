// The commands that run a colony.

import { type Command, InvalidArgumentError, Option } from "commander";
import { command, withVariable } from "../flags/common.ts";
import { withGatewayFlags } from "../flags/gateway.ts";
import { withHostFlags, withWorkerPartitions } from "../flags/hosting.ts";
import { withInputFlags, withRowIdFlags } from "../input/flags.ts";
import { withMonitorFlags } from "../serve/monitoring.ts";

export function addRunningCommands(program: Command): void {
  const run = command(program, "run <colony>", "run one mission for each row of a file; run it again to resume");
  withRowIdFlags(withInputFlags(withHostFlags(run), " (default: resume unfinished missions)"))
    .option("--plan <name>", "the plan to follow (default: the colony's first)")
    .addOption(
      withVariable(new Option("--by <name>", "the person who asks, who can then approve nothing in these missions")),
    )
    .option("--priority <n>", "from -100 to 100; higher ones get free slots first (default: 0)", priority)
    .option("--remote", "on Kafka: host no services, because they run elsewhere")
    .action(async (file, flags) => (await import("../run/run.ts")).run(file, flags));

  const serve = command(program, "serve", "run one service, or several, until stopped");
  withMonitorFlags(withGatewayFlags(withWorkerPartitions(withHostFlags(serve))))
    .argument(
      "<service>",
      "orchestrator, worker, verifier, council, executor, ledger, gateway, sources or publisher; a list with commas; or all, for the first six",
    )
    .argument("[colony]", "the colony's file; the orchestrator, council, ledger and publisher need none")
    .action(async (services, file, flags) => (await import("../serve/serve.ts")).serve(services, file, flags));

  const dev = command(program, "dev <colony>", "run every service here, with the API and the console");
  withGatewayFlags(withHostFlags(dev))
    .option("--as <name>", "whom the link signs in (default: your user name)")
    .action(async (file, flags) => (await import("../serve/dev.ts")).dev(file, flags));
}

function priority(text: string): number {
  if (/^-?(\d\d?|100)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from -100 to 100.");
}

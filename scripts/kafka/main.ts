// `npm run kafka -- start|stop|status`. Only the lines to export go to stdout, so that a shell can eval them.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { brokerFolder } from "./brokers.ts";
import { CACHE } from "./download.ts";
import { startLocalKafka } from "./local.ts";
import { registryFolder } from "./registry.ts";
import { runningPid, stopServer } from "./servers.ts";

const USAGE = "Usage: npm run kafka -- start|stop|status [--directory DIR] [--port 9092] [--registry-port 8081]";

async function main(): Promise<void> {
  const { command, directory, port, registryPort } = readArguments();
  const servers = { broker: brokerFolder(directory, 0), registry: registryFolder(directory) };
  const exportsFile = join(directory, "exports.sh");
  const allRunning = () => Object.values(servers).every((folder) => runningPid(folder) !== undefined);
  const stop = () => Promise.all(Object.values(servers).map((folder) => stopServer(folder, "SIGTERM")));

  if (command === "stop") {
    await stop();
    console.error(`Stopped. The data stays in ${directory}.`);
    return;
  }
  if (command === "start" && !allRunning()) {
    await stop();
    const { brokers, registry } = await startLocalKafka({ directory, port, registryPort, detached: true });
    writeFileSync(exportsFile, `export PAWL_BROKERS=${brokers.join(",")}\nexport PAWL_REGISTRY=${registry}\n`);
  }
  for (const [name, folder] of Object.entries(servers)) {
    const pid = runningPid(folder);
    console.error(pid === undefined ? `The ${name} is not running.` : `The ${name} runs as pid ${pid} in ${folder}.`);
  }
  if (allRunning()) process.stdout.write(readFileSync(exportsFile));
  else process.exitCode = 1;
}

function readArguments() {
  try {
    const { positionals, values } = parseArgs({
      allowPositionals: true,
      options: {
        directory: { type: "string", default: join(CACHE, "local") },
        port: { type: "string", default: "9092" },
        "registry-port": { type: "string", default: "8081" },
      },
    });
    const command = positionals.join(" ");
    if (!["start", "stop", "status"].includes(command)) throw new Error("Give one of start, stop and status.");
    const directory = resolve(values.directory);
    return { command, directory, port: portOf(values.port), registryPort: portOf(values["registry-port"]) };
  } catch (error) {
    throw new InputError(`${messageOf(error)}\n${USAGE}`);
  }
}

function portOf(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new Error(`"${text}" is not a port.`);
  return Number(text);
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = error instanceof InputError ? 2 : 1;
});

// Apicurio Registry on loopback. Its "ccompat" path speaks the API of Confluent's schema registry.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { download, REGISTRY_JAR } from "./download.ts";
import { claimPorts, LOOPBACK, startServer, stopServer } from "./servers.ts";

export interface LocalRegistry {
  registry: string;
  stop(): Promise<void>;
}

export function registryFolder(directory: string): string {
  return join(directory, "registry");
}

export function registryUrl(port: number): string {
  return `http://${LOOPBACK}:${port}/apis/ccompat/v6`;
}

export async function startRegistry(options: {
  directory: string;
  port?: number;
  detached?: boolean;
}): Promise<LocalRegistry> {
  await download();
  const [port = 0] = await claimPorts([options.port ?? 0]);
  const folder = registryFolder(options.directory);
  mkdirSync(folder, { recursive: true });
  const stop = () => stopServer(folder, "SIGKILL");
  try {
    await startServer({
      folder,
      javaArguments: [
        "-Xmx256m",
        `-Dquarkus.http.host=${LOOPBACK}`,
        `-Dquarkus.http.port=${port}`,
        // H2 otherwise holds commits in memory for a moment, and a kill would lose schemas that records name. It also
        // stalls every request for the whole lock time-out when two register the same subject, so that is kept short.
        "-Dquarkus.datasource.jdbc.url=jdbc:h2:file:./schemas;WRITE_DELAY=0;LOCK_TIMEOUT=50",
        "-jar",
        REGISTRY_JAR,
      ],
      readyText: "Listening on",
      detached: options.detached ?? false,
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return { registry: registryUrl(port), stop };
}

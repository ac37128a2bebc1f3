// Hosts the gateway in a session.
import { type Gateway, type GatewaySettings, serveGateway } from "../services/gateway/service.ts";
import type { Colony } from "./colony.ts";
import { consoleRoutes } from "./console.ts";
import { gatewayOperations } from "./gateway-operations.ts";
import type { Session } from "./session.ts";

export type GatewayOptions = GatewaySettings;

/** After this long with no answer from the orchestrator or the council, a command is reported as queued. */
const PATIENCE_MS = 10_000;

/** It stops with the session. If it cannot start, the session stops too. */
export async function startGateway(session: Session, colony: Colony, options: GatewayOptions): Promise<Gateway> {
  const { host, client, lifetime } = session;
  client.patienceMs ??= PATIENCE_MS;
  const start = async () => {
    // A missing key is reported now, and not at the first command.
    await client.operator();
    const operations = gatewayOperations(client, colony);
    return lifetime.add(await serveGateway(host, operations, consoleRoutes(session, colony), options));
  };
  return lifetime.starting(start());
}

// The port that probes and Prometheus ask. It takes no token, so it tells only states and counts.
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import type { Registry } from "prom-client";
import { InputError, messageOf } from "../../schemas/errors.ts";

export interface Monitored {
  registry: Registry;
  /** Why the process is not ready, or undefined if it is. */
  hindrance(): Promise<string | undefined>;
}

interface MonitorResponse {
  status: number;
  type: string;
  body: string;
}

const MAX_CONNECTIONS = 256;
const ARRIVAL_MS = 10_000;

export async function listenForProbes(monitored: Monitored, host: string, port: number) {
  const server = createServer({ requestTimeout: ARRIVAL_MS, headersTimeout: ARRIVAL_MS }, async (request, response) => {
    const { status, type, body } = await answer(monitored, request).catch(() => refusal(500, "failed"));
    response.writeHead(status, { "content-type": type, "cache-control": "no-store", allow: "GET, HEAD" }).end(body);
  });
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new InputError(
      `The monitor cannot listen on ${host}, port ${port}: ${messageOf(error)}. See --monitor-port.`,
    );
  }
  const { address, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${bound}`,
    close: () => server.close().closeAllConnections(),
  };
}

async function answer(
  { registry, hindrance }: Monitored,
  { method, url = "" }: IncomingMessage,
): Promise<MonitorResponse> {
  if (method !== "GET" && method !== "HEAD") return refusal(405, "method_not_allowed");
  const [path] = url.split("?");
  if (path === "/metrics") return { status: 200, type: registry.contentType, body: await registry.metrics() };
  if (path !== "/health" && path !== "/ready") return refusal(404, "not_found");
  const reason = path === "/ready" ? await hindrance() : undefined;
  return reason ? refusal(503, reason) : json(200, { ok: true });
}

const refusal = (status: number, reason: string) => json(status, { ok: false, reason });

function json(status: number, value: object): MonitorResponse {
  return { status, type: "application/json", body: `${JSON.stringify(value)}\n` };
}

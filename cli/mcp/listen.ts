// Serves the gate over streamable HTTP: on loopback only, and only to the holder of its token.
import { hash, randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport as Transport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { InputError, messageOf } from "../../schemas/errors.ts";

const HOST = "127.0.0.1";
const PATH = "/mcp";
/** Clients seldom end their sessions, so the least recently used gives way. */
const MAX_SESSIONS = 256;

export interface McpListener {
  url: string;
  close(): void;
}

export async function listen(port: number, token: string, newServer: () => Server): Promise<McpListener> {
  const sessions = new Map<string, Transport>();

  function use(id: string, transport: Transport): void {
    sessions.delete(id);
    sessions.set(id, transport);
    if (sessions.size > MAX_SESSIONS) void sessions.values().next().value?.close();
  }

  async function newSession(): Promise<Transport> {
    const transport: Transport = new Transport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => use(id, transport),
    });
    transport.onclose = () => sessions.delete(transport.sessionId ?? "");
    await newServer().connect(transport);
    return transport;
  }

  async function respond(request: Request): Promise<Response> {
    const refusal = refusalOf(request, token);
    if (refusal) return refusal;
    const id = request.headers.get("mcp-session-id");
    const transport = id === null ? await newSession() : sessions.get(id);
    if (!transport) return failure(404, "The session has ended. Initialize a new one.");
    if (id !== null) use(id, transport);
    // A handler is not otherwise told that its connection has dropped, and would count its answer as received.
    const authInfo = { token: "", clientId: "", scopes: [], extra: { dropped: request.signal } };
    return transport.handleRequest(request, { authInfo });
  }

  const server = createServer(getRequestListener(respond, { overrideGlobalObjects: false }));
  await once(server.listen(port, HOST), "listening").catch((error) => {
    throw new InputError(`--listen ${port}: ${messageOf(error)}`);
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}${PATH}`,
    close() {
      for (const transport of sessions.values()) void transport.close();
      server.close();
      server.closeAllConnections();
    },
  };
}

function refusalOf({ url, headers }: Request, token: string): Response | undefined {
  // A web page can reach loopback, under its own origin or by a name that it points there.
  if (!isLoopback(url) || !isLoopback(headers.get("origin") ?? url)) return failure(403, "Only loopback is served.");
  const [, given = ""] = /^Bearer +(.+)$/i.exec(headers.get("authorization") ?? "") ?? [];
  if (!timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", token, "buffer"))) {
    return failure(401, "Send the gate's token as Authorization: Bearer.", { "www-authenticate": "Bearer" });
  }
  return new URL(url).pathname === PATH ? undefined : failure(404, `The gate is at ${PATH}.`);
}

function isLoopback(url: string): boolean {
  return URL.canParse(url) && [HOST, "localhost", "[::1]"].includes(new URL(url).hostname);
}

function failure(status: number, message: string, headers = {}): Response {
  return Response.json({ jsonrpc: "2.0", error: { code: -32000, message }, id: null }, { status, headers });
}

// An MCP server in this process, over HTTP, with one tool. A test says how it answers, and can end its sessions.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { connected } from "./gate.ts";

export const said = (text: string) => ({ content: [{ type: "text", text }] });

export async function openServer({ tool = {}, answer = (_input) => said("paid"), expired = [404, ""] } = {}) {
  const sessions = new Map<string, StreamableHTTPServerTransport>();
  const state = {
    ran: [],
    sessionsStarted: 0,
    endSessions: () => sessions.clear(),
    /** Sees each message first. If it returns a status and a body, they are the answer. */
    intercept: (_message): [number, string] | undefined => undefined,
  };

  async function newSession() {
    const server = new Server({ name: "payments", version: "1" }, { capabilities: { tools: {} } });
    const tools = [{ name: "pay", inputSchema: { type: "object" }, ...tool }];
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      state.ran.push(params.arguments);
      return answer(params.arguments);
    });
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized(id) {
        sessions.set(id, transport);
        state.sessionsStarted++;
      },
    });
    await server.connect(transport);
    return transport;
  }

  const http = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = await json(request);
    const id = request.headers["mcp-session-id"];
    const [status, body] = state.intercept(message) ?? (id && !sessions.has(id) ? expired : []);
    if (status) return response.writeHead(status).end(body);
    await (sessions.get(id) ?? (await newSession())).handleRequest(request, response, message);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  const url = new URL(`http://127.0.0.1:${http.address().port}/mcp`);
  return Object.assign(state, await connected(new StreamableHTTPClientTransport(url)));
}

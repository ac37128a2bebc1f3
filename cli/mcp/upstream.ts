// The gate's connection to the server that it guards: a child process, or a URL.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { reasonOf } from "../../infra/redact.ts";
import { InputError } from "../../schemas/errors.ts";
import type { McpClient } from "../../sdk/mcp/index.ts";
import { listTools } from "../../sdk/mcp/tools.ts";

export type ServerAddress = { command: string; args: string[] } | { url: URL; token: string | undefined };

export interface Upstream extends McpClient {
  /** As they were when the gate started. */
  tools: Tool[];
  about: Pick<Client, "getServerVersion" | "getServerCapabilities" | "getInstructions">;
  /** Resolves if the server's process ends. */
  exited: Promise<void>;
  close(): Promise<void>;
}

const SESSION_GONE = 404;

export async function connectUpstream(address: ServerAddress): Promise<Upstream> {
  let client = newClient();
  const exited = new Promise<void>((resolve) => {
    if ("command" in address) client.onclose = resolve;
  });
  let renewing: Promise<void> | undefined;

  async function renew(): Promise<void> {
    const fresh = newClient();
    await fresh.connect(transportTo(address));
    void client.close();
    client = fresh;
  }

  const request: Client["request"] = async (...parameters) => {
    const used = client;
    try {
      return await used.request(...parameters);
    } catch (error) {
      // A server that has restarted answers so without looking at the request, and wants a new session.
      if (!(error instanceof StreamableHTTPError && error.code === SESSION_GONE)) throw error;
      if (used === client) renewing ??= renew().finally(() => (renewing = undefined));
      await renewing;
      return client.request(...parameters);
    }
  };

  try {
    await client.connect(transportTo(address));
    return { request, tools: await listTools(client), about: client, exited, close: () => client.close() };
  } catch (error) {
    await client.close();
    const where = "url" in address ? address.url.origin : address.command;
    throw new InputError(`${where}: no MCP server with tools answered there: ${reasonOf(error)}`, { cause: error });
  }
}

/** It offers no roots, sampling or elicitation: through roots, a client could widen what the server may touch. */
const newClient = () => new Client({ name: "pawl", version: "1" });

function transportTo(address: ServerAddress) {
  if ("url" in address) {
    const headers = address.token ? { authorization: `Bearer ${address.token}` } : undefined;
    return new StreamableHTTPClientTransport(address.url, { requestInit: { headers, redirect: "error" } });
  }
  // The server gets the variables that were meant for it, and none of the gate's own.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("PAWL_"));
  return new StdioClientTransport({ ...address, env: Object.fromEntries(inherited) as Record<string, string> });
}

// The gate's connection to the server that it guards: a child process, or a URL.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { reasonOf } from "../../infra/secrets/redact.ts";
import { InputError } from "../../schemas/errors.ts";
import { listTools } from "../../sdk/adapters/mcp/tools.ts";

export type ServerAddress = { command: string; args: string[] } | { url: URL; token: string | undefined };

export interface Upstream {
  client: Client;
  /** As they were when the gate started. */
  tools: Tool[];
  /** Resolves if the server's process ends. */
  exited: Promise<void>;
}

export async function connectUpstream(address: ServerAddress): Promise<Upstream> {
  // It offers no roots, sampling or elicitation: through roots, a client could widen what the server may touch.
  const client = new Client({ name: "pawl", version: "1" });
  const exited = new Promise<void>((resolve) => {
    if ("command" in address) client.onclose = resolve;
  });
  try {
    await client.connect(transportTo(address));
    return { client, tools: await listTools(client), exited };
  } catch (error) {
    await client.close();
    const where = "url" in address ? address.url.origin : address.command;
    throw new InputError(`${where}: no MCP server with tools answered there: ${reasonOf(error)}`, { cause: error });
  }
}

function transportTo(address: ServerAddress) {
  if ("url" in address) {
    const headers = address.token ? { authorization: `Bearer ${address.token}` } : undefined;
    return new StreamableHTTPClientTransport(address.url, { requestInit: { headers, redirect: "error" } });
  }
  // The server gets the variables that were meant for it, and none of the gate's own.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("PAWL_"));
  return new StdioClientTransport({ ...address, env: Object.fromEntries(inherited) as Record<string, string> });
}

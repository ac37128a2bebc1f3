// An MCP server's tools, as Pawl sees them: their names, their schemas, and one call.
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { digest } from "../../../schemas/values/digest.ts";
import { canonical, type JsonObject } from "../../../schemas/values/json.ts";
import { PartName } from "../../define/checks.ts";
import { type SendOptions, send } from "./session.ts";
import type { McpClient } from "./types.ts";

const MAX_TOOLS = 10_000;
const MAX_PAGES = 1_000;

export async function listTools(client: McpClient, signal?: AbortSignal): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES && tools.length <= MAX_TOOLS; pages++) {
    const request = { method: "tools/list", params: cursor === undefined ? {} : { cursor } } as const;
    const page = await send(client, request, ListToolsResultSchema, { signal });
    tools.push(...page.tools);
    cursor = page.nextCursor || undefined;
    if (cursor === undefined) return tools;
  }
  throw new Error(`the server lists over ${MAX_TOOLS} tools, or over ${MAX_PAGES} pages of them`);
}

export function callTool(
  client: McpClient,
  params: { name: string; arguments: JsonObject },
  options: SendOptions,
): Promise<CallToolResult> {
  return send(client, { method: "tools/call", params }, CallToolResultSchema, options);
}

export function textOf({ content }: Pick<CallToolResult, "content">): string {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** What the policy calls the tool: its own name, wherever that can name an action. */
export function policyName({ name }: Pick<Tool, "name">): string {
  if (PartName.safeParse(name).success) return name;
  return `tool-${name.replace(/[^\w.-]/g, "_").slice(0, 50)}-${digest(name, 8)}`;
}

/** Covers the whole input schema. A default or a description can change what the same arguments mean. */
export function fingerprint({ inputSchema }: Tool): string {
  const spelled = (_key: string, value: unknown) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? String(value) : value;
  return digest(canonical(JSON.parse(JSON.stringify(inputSchema, spelled))), 16);
}

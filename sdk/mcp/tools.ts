// An MCP server's tools, as Pawl sees them: their names, their schemas, and one call.
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { z } from "zod";
import { digest } from "../../schemas/digest.ts";
import { canonical, type JsonObject } from "../../schemas/json.ts";
import { PartName } from "../checks.ts";
import type { McpClient } from "./index.ts";

const MAX_TOOLS = 10_000;
const MAX_PAGES = 1_000;

export async function listTools(client: McpClient, signal?: AbortSignal): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES && tools.length <= MAX_TOOLS; pages++) {
    const request = { method: "tools/list", params: cursor === undefined ? {} : { cursor } } as const;
    const page = await client.request(request, ListToolsResultSchema, { signal });
    tools.push(...page.tools);
    cursor = page.nextCursor || undefined;
    if (cursor === undefined) return tools;
  }
  throw new Error(`the server lists over ${MAX_TOOLS} tools, or over ${MAX_PAGES} pages of them`);
}

/** Resolves with whatever the server answers, errors too. It throws only if the answer is lost or unreadable. */
export async function callTool(
  client: McpClient,
  params: { name: string; arguments: JsonObject },
  options: { signal: AbortSignal; timeout: number },
): Promise<CallToolResult> {
  try {
    return await client.request({ method: "tools/call", params }, CallToolResultSchema, options);
  } catch (error) {
    if (!isServersError(error)) throw error;
    return { content: [{ type: "text", text: error.message }], isError: true };
  }
}

/** The SDK's own codes, for a time-out and a closed connection, are outside this range. The client may be another copy. */
function isServersError(error: unknown): error is Error {
  const code = error instanceof Error && error.name === "McpError" && "code" in error ? Number(error.code) : 0;
  return code >= ErrorCode.ParseError && code <= ErrorCode.InvalidRequest;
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

/**
 * A zod schema that checks against a JSON Schema and gives the policy its types. Unlike `z.fromJSONSchema`, it takes
 * conditions and negations, and fills in no default: the server gets exactly what the model wrote.
 */
export function zodOf(schema: object): z.ZodType<JsonObject, JsonObject> {
  const { id: _, ...described } = schema as JsonObject;
  let validator: ReturnType<AjvJsonSchemaValidator["getValidator"]> | undefined;
  const checked = z.unknown().superRefine((value, context) => {
    validator ??= new AjvJsonSchemaValidator().getValidator(described);
    const { valid, errorMessage } = validator(value);
    if (!valid) context.addIssue({ code: "custom", message: errorMessage.replace(/(^|, )data\b/g, "$1input") });
  });
  return checked.meta(described) as z.ZodType<JsonObject, JsonObject>;
}

// One tool as an action. MCP has no key and no lookup, so a call whose answer is lost is never made again.
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { type Action, Refused } from "../../schemas/actions.ts";
import { messageOf } from "../../schemas/errors.ts";
import { clip, MAX_PAYLOAD_BYTES } from "../../schemas/events/parts.ts";
import { canonical, type JsonObject } from "../../schemas/json.ts";
import { action } from "../action.ts";
import type { McpClient, McpReceipt, McpToolOptions } from "./index.ts";
import { callTool, fingerprint, listTools, policyName, textOf, zodOf } from "./tools.ts";

/** Any text of this length fits in a receipt, however it is escaped. */
const KEPT_LENGTH = 30_000;

export function toolAction(client: McpClient, tool: Tool, options: McpToolOptions): Action<JsonObject, McpReceipt> {
  const { name = policyName(tool), reversibility = "irreversible", timeoutMs = 30_000, errorsAreRefusals } = options;
  const version = fingerprint(tool);
  return action({
    name,
    version,
    reversibility,
    timeoutMs,
    input: zodOf(tool.inputSchema),
    async execute(input, { signal }) {
      await checkUnchanged(client, tool.name, version, signal);
      const result = await callTool(client, { name: tool.name, arguments: input }, { signal, timeout: timeoutMs });
      if (result.isError && errorsAreRefusals) throw new Refused(textOf(result));
      return receiptOf(result);
    },
  });
}

/** Asked before each call, since a server need not announce a change. */
async function checkUnchanged(client: McpClient, name: string, version: string, signal: AbortSignal): Promise<void> {
  const tools = await listTools(client, signal).catch((error) => {
    throw new Refused(`${name} was not called, because the server did not list its tools: ${messageOf(error)}`);
  });
  const now = tools.find((tool) => tool.name === name);
  if (now && fingerprint(now) === version) return;
  throw new Refused(
    `${name} was not called: the server has ${now ? "changed its schema" : "removed it"} since the policy was loaded`,
  );
}

function receiptOf({ content, structuredContent, isError = false }: CallToolResult): McpReceipt {
  const whole = { content, isError, ...(structuredContent && { structuredContent }) };
  const cut = `[The result is too large or too deep to record whole. Its text begins:]\n${clip(textOf(whole), KEPT_LENGTH)}`;
  return [whole, { content, isError }].find(fitsInLog) ?? { content: [{ type: "text", text: cut }], isError };
}

function fitsInLog(receipt: McpReceipt): boolean {
  try {
    // Wrapped, because events wrap it.
    return Buffer.byteLength(canonical([[[receipt]]])) <= MAX_PAYLOAD_BYTES - 1_000;
  } catch {
    return false;
  }
}

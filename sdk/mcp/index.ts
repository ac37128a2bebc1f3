// The way in from `pawl`. It imports the MCP SDK's types only, so that a program without MCP never loads the SDK.
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Action } from "../../schemas/actions.ts";
import { InputError } from "../../schemas/errors.ts";
import type { JsonObject } from "../../schemas/json.ts";
import { validate } from "../../schemas/validation.ts";
import { suggest } from "../../services/council/policy/load/suggest.ts";
import { Milliseconds, PartName } from "../checks.ts";

export type McpClient = Pick<Client, "request"> & Partial<Pick<Client, "transport">>;

export interface McpToolOptions {
  /** The action's name. The default is the tool's. */
  name?: string;
  /** The default is `irreversible`. A server's own hints are not believed. */
  reversibility?: "reversible" | "irreversible";
  /** After this long with no answer, the effect is unknown. The default is 30 s. */
  timeoutMs?: number;
  /** Set it only if the tool changes nothing when it reports an error. Without it, such an effect is unknown. */
  errorsAreRefusals?: boolean;
}

export interface McpReceipt {
  content: ContentBlock[];
  structuredContent?: Record<string, unknown>;
  /** False, except in receipts that earlier releases logged: an error from the tool no longer gives a receipt. */
  isError: boolean;
}

const Shape = z.record(
  z.string(),
  z.strictObject({
    name: PartName.optional(),
    reversibility: z.enum(["reversible", "irreversible"]).optional(),
    timeoutMs: Milliseconds.optional(),
    errorsAreRefusals: z.boolean().optional(),
  }),
);

/**
 * Makes actions of the named tools of an MCP server. `client` is a connected Client of the official SDK.
 *
 * @example
 * const { write_file } = await mcpActions(client, { write_file: { reversibility: "reversible" } });
 */
export async function mcpActions<Name extends string>(
  client: McpClient,
  tools: Record<Name, McpToolOptions>,
): Promise<Record<Name, Action<JsonObject, McpReceipt>>> {
  const checked = validate(Shape, tools);
  if (!checked.ok) throw new InputError(`mcpActions: ${checked.problem}`);
  const [{ listTools }, { toolAction }] = await Promise.all([import("./tools.ts"), import("./action.ts")]);
  const offered = new Map((await listTools(client)).map((tool) => [tool.name, tool]));
  const actions = Object.entries<McpToolOptions>(tools).map(([name, options]) => {
    const tool = offered.get(name);
    if (!tool) throw new InputError(`mcpActions: the server has no tool ${name}${suggest(name, [...offered.keys()])}`);
    return [name, toolAction(client, tool, options)];
  });
  return Object.fromEntries(actions);
}

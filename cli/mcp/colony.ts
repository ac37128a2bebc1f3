// The gate as a colony: each tool is an action, each read is also a fact, and each call is a mission of one task.
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { reasonOf } from "../../infra/redact.ts";
import type { Fact } from "../../schemas/actions.ts";
import { canonical, type JsonObject } from "../../schemas/json.ts";
import { ARTIFACT } from "../../schemas/template.ts";
import { type Colony, colony } from "../../sdk/colony.ts";
import { readSource } from "../../sdk/documents.ts";
import { fact } from "../../sdk/fact.ts";
import { toolAction } from "../../sdk/mcp/action.ts";
import { callTool, fingerprint, policyName, textOf, zodOf } from "../../sdk/mcp/tools.ts";
import { worker } from "../../sdk/worker.ts";
import { Source } from "../../services/council/policy/load/source.ts";
import type { Upstream } from "./upstream.ts";

const Call = z.object({
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  /** The fingerprint of the schema under which an action was asked for. Null for a read. */
  schema: z.string().nullable(),
});
export type Call = z.infer<typeof Call>;

export interface GateColony {
  colony: Colony<Call>;
  /** By the server's names. */
  tools: Map<string, { tool: Tool; schema: Call["schema"] }>;
}

/** `policy` is an absolute path. */
export function gateColony(upstream: Upstream, policy: string, timeoutMs: number): GateColony {
  const reads = readsIn(policy);
  const isRead = (tool: Tool) => reads.includes(policyName(tool));
  const tools = new Map(
    upstream.tools.map((tool) => [tool.name, { tool, schema: isRead(tool) ? null : fingerprint(tool) }]),
  );
  const actions = new Map(upstream.tools.map((tool) => [tool.name, toolAction(upstream, tool, { timeoutMs })]));

  const agent = worker({
    name: "agent",
    input: Call,
    may: [...actions.values()],
    // An attempt is lost each time that the gate is killed, and an action may queue behind others for a lock.
    attempts: 10,
    timeoutMs: 10 * timeoutMs,
    async run({ tool: name, schema, ...call }, { propose, signal }) {
      const input = call.arguments as JsonObject;
      const action = actions.get(name);
      // After a restart, the tool may be another. What became of an earlier proposal is in the mission all the same.
      if (!action || tools.get(name)?.schema !== schema) return null;
      if (schema !== null) return (await propose(action, input)).status;
      const result = await callTool(upstream, { name, arguments: input }, { signal, timeout: timeoutMs }).catch(
        (error) => ({ content: [{ type: "text", text: `${name} got no answer: ${reasonOf(error)}` }], isError: true }),
      );
      return loggable(result);
    },
  });

  const facts = upstream.tools.filter(isRead).map((tool) => toolFact(upstream, tool, timeoutMs));
  return { colony: colony({ name: "mcp", workers: [agent], facts, policy }), tools };
}

/** A read is the task's output, and not a fact's value, so that it can be large. As JSON text, anything can be logged. */
function loggable(result: object): object | string {
  try {
    if (!canonical([[result]]).includes(`"${ARTIFACT}":`)) return result;
  } catch {
    // It is too deep, or holds too large a number.
  }
  return JSON.stringify(result);
}

function toolFact(upstream: Upstream, tool: Tool, timeout: number): Fact {
  return fact({
    name: policyName(tool),
    input: zodOf(tool.inputSchema),
    output: z.object({ text: z.string(), structured: z.unknown() }),
    async fetch(input, { signal }) {
      const result = await callTool(upstream, { name: tool.name, arguments: input }, { signal, timeout });
      if (result.isError) throw new Error(textOf(result));
      return { text: textOf(result), structured: result.structuredContent ?? null };
    },
  });
}

/** Whatever is wrong with the list is reported, with its place, when the policy is loaded. */
function readsIn(policy: string): unknown[] {
  const { text, name } = readSource(policy, ".");
  const { reads } = new Source(text, name).value as { reads?: unknown };
  return Array.isArray(reads) ? reads : [];
}

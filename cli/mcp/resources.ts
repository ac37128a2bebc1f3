// Resources, prompts and their completions. A resource can give out what a tool was refused, so a client gets only
// those that the policy lists.
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { UriTemplate } from "@modelcontextprotocol/sdk/shared/uriTemplate.js";
import {
  CompleteRequestSchema,
  CompleteResultSchema,
  ErrorCode,
  GetPromptRequestSchema,
  GetPromptResultSchema,
  ListPromptsRequestSchema,
  ListPromptsResultSchema,
  ListResourcesRequestSchema,
  ListResourcesResultSchema,
  ListResourceTemplatesRequestSchema,
  ListResourceTemplatesResultSchema,
  McpError,
  ReadResourceRequestSchema,
  ReadResourceResultSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../../schemas/errors.ts";
import { send } from "../../sdk/adapters/mcp/session.ts";
import type { Upstream } from "./upstream.ts";

/** What a server might resolve to somewhere outside a template: `..`, a backslash, a control character, an escape. */
const LEAVES_TEMPLATE = /(^|[/:=])\.\. *($|[/?#&])|[\\\p{Cc}]|%[\da-f]{2}/iu;

export function serveResources(server: Server, { client }: Upstream, listed: string[]): void {
  server.setRequestHandler(ListResourcesRequestSchema, async (request, { signal }) => {
    const { resources, nextCursor } = await send(client, request, ListResourcesResultSchema, { signal });
    return { resources: resources.filter(({ uri }) => isListed(uri, listed)), nextCursor };
  });
  server.setRequestHandler(ListResourceTemplatesRequestSchema, async (request, { signal }) => {
    const { resourceTemplates, nextCursor } = await send(client, request, ListResourceTemplatesResultSchema, {
      signal,
    });
    return {
      resourceTemplates: resourceTemplates.filter(({ uriTemplate }) => listed.includes(uriTemplate)),
      nextCursor,
    };
  });
  server.setRequestHandler(ReadResourceRequestSchema, (request, { signal }) => {
    if (!isListed(request.params.uri, listed)) throw notListed("resources", request.params.uri);
    return send(client, request, ReadResourceResultSchema, { signal });
  });
}

export function servePrompts(server: Server, { client }: Upstream, listed: string[]): void {
  server.setRequestHandler(ListPromptsRequestSchema, async (request, { signal }) => {
    const { prompts, nextCursor } = await send(client, request, ListPromptsResultSchema, { signal });
    return { prompts: prompts.filter(({ name }) => listed.includes(name)), nextCursor };
  });
  server.setRequestHandler(GetPromptRequestSchema, (request, { signal }) => {
    if (!listed.includes(request.params.name)) throw notListed("prompts", request.params.name);
    return send(client, request, GetPromptResultSchema, { signal });
  });
}

export function serveCompletions(
  server: Server,
  { client }: Upstream,
  listed: { resources: string[]; prompts: string[] },
): void {
  server.setRequestHandler(CompleteRequestSchema, (request, { signal }) => {
    const { ref } = request.params;
    if (ref.type === "ref/prompt" && !listed.prompts.includes(ref.name)) throw notListed("prompts", ref.name);
    if (ref.type === "ref/resource" && !listed.resources.includes(ref.uri)) throw notListed("resources", ref.uri);
    return send(client, request, CompleteResultSchema, { signal });
  });
}

export function templateProblem(resource: string): string | undefined {
  try {
    new UriTemplate(resource).match("");
    return undefined;
  } catch (error) {
    return `this is no URI template: ${messageOf(error)}`;
  }
}

function isListed(uri: string, listed: string[]): boolean {
  return listed.some((entry) => (UriTemplate.isTemplate(entry) ? fitsTemplate(uri, entry) : uri === entry));
}

function fitsTemplate(uri: string, template: string): boolean {
  try {
    const values = new UriTemplate(template).match(uri);
    if (!values) return false;
    const spansFolders = /\{[+#]/.test(template);
    return Object.values(values)
      .flat()
      .every((value) => {
        const decoded = decodeURIComponent(value);
        // The SDK's matcher lets a value run on into a query that the template does not have.
        return !/[?#]/.test(value) && !LEAVES_TEMPLATE.test(decoded) && (spansFolders || !decoded.includes("/"));
      });
  } catch {
    // The URI is too long, or has a broken escape.
    return false;
  }
}

function notListed(key: string, name: string): McpError {
  return new McpError(ErrorCode.InvalidParams, `no_policy: ${name} is not listed under ${key} in the gate's policy.`);
}

// Sends requests to an MCP server, and starts a new HTTP session when the server has forgotten the old one.
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type ClientRequest,
  InitializeResultSchema,
  LATEST_PROTOCOL_VERSION,
  ResultSchema,
} from "@modelcontextprotocol/sdk/types.js";
import type { z } from "zod";
import { Refused } from "../../../schemas/definitions/actions.ts";
import { messageOf } from "../../../schemas/errors.ts";
import { httpStatusOf } from "./errors.ts";
import type { McpClient } from "./types.ts";

const RENEWAL_TIMEOUT_MS = 10_000;

/** The renewal that is under way for a client. All of its requests share that one. */
const renewals = new WeakMap<McpClient, Promise<void>>();

export interface SendOptions extends RequestOptions {
  /** The request may change something, so it is sent again only if the server surely did not run it. */
  hasEffect?: boolean;
}

export async function send<Schema extends z.ZodType>(
  client: McpClient,
  request: ClientRequest,
  resultSchema: Schema,
  { hasEffect = false, ...options }: SendOptions = {},
): Promise<z.output<Schema>> {
  const sendOnce = () => client.request(request, resultSchema, options) as Promise<z.output<Schema>>;
  while (renewals.has(client)) await renewals.get(client)?.catch(() => {});
  const { transport } = client;
  const session = transport?.sessionId;
  try {
    return await sendOnce();
  } catch (error) {
    if (!transport || session === undefined || !mayMeanExpired(error)) throw error;
    // MCP gives 404 this meaning. A 400 has many, so it has to name the session.
    const blamesSession = httpStatusOf(error) === 404 || /session|not initialized/i.test(messageOf(error));
    if (hasEffect && !blamesSession) throw error;

    const isCurrent = () => transport.sessionId === session;
    if (isCurrent() && !(await hasExpired(client)) && isCurrent()) throw error;
    if (isCurrent() && !renewals.has(client)) {
      const renewal = renew(client, transport).finally(() => renewals.delete(client));
      renewals.set(client, renewal);
    }
    await renewals.get(client);
    return sendOnce();
  }
}

/** The specification says 404. Servers that follow the official SDK's examples answer 400. */
function mayMeanExpired(error: unknown): boolean {
  const status = httpStatusOf(error);
  return status === 400 || status === 404;
}

/** If the session still works, the error was about the request, which may have been run. */
function hasExpired(client: McpClient): Promise<boolean> {
  return client
    .request({ method: "ping" }, ResultSchema, { timeout: RENEWAL_TIMEOUT_MS })
    .then(() => false, mayMeanExpired);
}

/**
 * The SDK has no way to initialize a connected client again, so this uses three of its private fields. Connecting a new
 * client instead would lose the user's settings and cut off the calls that are under way.
 */
async function renew(client: McpClient, transport: Transport): Promise<void> {
  const expired = transport.sessionId;
  const params = {
    protocolVersion: LATEST_PROTOCOL_VERSION,
    capabilities: Reflect.get(client, "_capabilities") ?? {},
    clientInfo: Reflect.get(client, "_clientInfo") ?? { name: "pawl", version: "1" },
  };
  Reflect.set(transport, "_sessionId", undefined);
  try {
    const options = { timeout: RENEWAL_TIMEOUT_MS };
    const { protocolVersion } = await client.request({ method: "initialize", params }, InitializeResultSchema, options);
    transport.setProtocolVersion?.(protocolVersion);
    await transport.send({ jsonrpc: "2.0", method: "notifications/initialized" });
  } catch (error) {
    // With the old id back in place, the next request finds it expired and tries again.
    Reflect.set(transport, "_sessionId", expired);
    throw new Refused(`the server has ended the session, and did not start a new one: ${messageOf(error)}`);
  }
}

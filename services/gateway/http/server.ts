// The socket.
import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { InputError, messageOf } from "../../../schemas/errors.ts";

export interface HttpListener {
  url: string;
  /** Takes no new connections, and lets the requests under way be answered. */
  finish(): Promise<void>;
  close(): void;
}

const MAX_CONNECTIONS = 10_000;
/** For a request to arrive whole. Its answer may take longer. */
const ARRIVAL_MS = 60_000;
/** A caller who leaves an answer unread for this long loses the connection, and the memory that it holds. */
const STALLED_MS = 60_000;
const FINISH_WITHIN_MS = 5_000;

export async function listen(app: Hono, host: string, port: number): Promise<HttpListener> {
  // The user's actions and models run in this process too, and must keep Node's own Request and Response.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer({ requestTimeout: ARRIVAL_MS, headersTimeout: ARRIVAL_MS / 4 }, listener);
  server.maxConnections = MAX_CONNECTIONS;
  server.on("request", (_request, response) =>
    response.setTimeout(STALLED_MS, () => response.writableLength > 0 && response.destroy()),
  );
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new InputError(`The gateway cannot listen on ${host}, port ${port}: ${messageOf(error)}. See --port.`);
  }
  const address = server.address() as AddressInfo;
  const close = () => server.close().closeAllConnections();
  return {
    url: `http://${isIPv6(address.address) ? `[${address.address}]` : address.address}:${address.port}`,
    close,
    async finish() {
      const sweep = setInterval(() => server.closeIdleConnections(), 20);
      const deadline = setTimeout(close, FINISH_WITHIN_MS);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}

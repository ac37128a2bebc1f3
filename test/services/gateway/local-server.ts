// A local HTTP server that a test scripts.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  at: number;
}

type Reply = { status?: number; json?: unknown; headers?: object };

export async function localServer(reply: (request: Received) => Reply = () => ({})) {
  const received: (Received & { status: number })[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const given = { path: request.url, headers: request.headers, body, at: Date.now() };
    const { status = 200, json = {}, headers } = reply(given);
    received.push({ ...given, status });
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, received };
}

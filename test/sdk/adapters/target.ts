// An HTTP target on loopback that remembers what it was sent.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { httpAction } from "pawl";
import { onTestFinished } from "vitest";
import { z } from "zod";

export const TOKEN = "plainwordsecret";
export const order = { orderId: "A 17?", amountCents: 500 };

export async function target(respond: (request: IncomingMessage, response: ServerResponse, count: number) => unknown) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ method: request.method, url: request.url, headers: request.headers, body: await text(request) });
    respond(request, response, seen.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { seen, stop, origin: `http://127.0.0.1:${server.address().port}` };
}

export const refund = (origin: string, more = {}) =>
  httpAction({
    name: "refund",
    input: z.object({ orderId: z.string(), amountCents: z.int() }),
    reversibility: "irreversible",
    url: `${origin}/orders/{orderId}/refunds`,
    headers: { authorization: `Bearer ${TOKEN}` },
    ...more,
  });

// JSON over kept-alive HTTP on loopback, between the driver, the app and the bank.
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import type { Work } from "../gated/contract.ts";

const MAX_RESTARTS = 10;
const agent = new http.Agent({ keepAlive: true });

export const request: Work["request"] = async (method, url, body, headers) => {
  const sent = http.request(url, { method, agent, headers }).end(JSON.stringify(body));
  const [response] = (await once(sent, "response")) as [http.IncomingMessage];
  const [status = 0, answer] = [response.statusCode, await text(response)];
  if (status >= 300) throw Object.assign(new Error(`${status}: ${answer}`), { status });
  return JSON.parse(answer);
};

/** `handle` gives the answer, or undefined for 404. */
export async function listen(port: number, handle: (asked: http.IncomingMessage, body: string) => unknown) {
  const server = http.createServer({ keepAliveTimeout: 600_000 }, (asked, response) => {
    text(asked)
      .then((body) => handle(asked, body))
      .then((answer) => response.writeHead(answer === undefined ? 404 : 200).end(JSON.stringify(answer)))
      .catch((error) => response.writeHead(500).end(String(error)));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}

export const serve: Work["serve"] = (port, handler) => listen(port, (_asked, body) => handler(JSON.parse(body)));

export const callApp: Work["callApp"] = ({ ports, appRestarted }) => {
  const call = (asked: object, restarts: number): Promise<unknown> =>
    request("POST", `http://127.0.0.1:${ports.app}/`, asked).catch(async (error) => {
      if (error.status || restarts === MAX_RESTARTS) throw error;
      await appRestarted();
      return call(asked, restarts + 1);
    });
  return (id, steps) => call({ id, steps }, 0);
};

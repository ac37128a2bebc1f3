// What an operator's tools would see of a process: its probes, its metrics and the spans that it sends.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const SLOWLY = { timeout: 60_000, interval: 100 };

export async function probe(url: string) {
  const answer = await fetch(url);
  return { status: answer.status, ...((await answer.json()) as object) };
}

/** Each sample's value, by its name and labels as Prometheus writes them. */
export function samplesIn(text: string): Record<string, number> {
  return Object.fromEntries([...text.matchAll(/^(\w.*) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]));
}

export const scrape = async (monitor: string) => samplesIn(await (await fetch(`${monitor}/metrics`)).text());

/** A stub of an OTLP collector. It keeps each request, and decodes nothing. */
export async function startCollector() {
  const received: { path?: string; type?: string; body: Buffer }[] = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, type: request.headers["content-type"], body: await buffer(request) });
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, received };
}

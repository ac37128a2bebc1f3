// A payment service that never sees a key, and pays as often as it is asked. Its own count is the judge.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** It answers some time after it has paid, so that most kills of an executor leave effects in doubt. */
const ANSWER_AFTER_MS = 150;

export async function startTarget() {
  const counts = new Map<string, number>();
  const seen = { lookups: 0 };
  const server = createServer(({ method, url = "" }, response) => {
    const answer = () => response.end(JSON.stringify(counts.has(url) ? { payment: url } : null));
    if (method === "POST") {
      counts.set(url, (counts.get(url) ?? 0) + 1);
      setTimeout(answer, ANSWER_AFTER_MS);
    } else {
      seen.lookups++;
      answer();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** How often each `/invoice/instalment` was paid. */
    counts,
    seen,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

// The target, as a process: bank.js PORT DELAY_MS. It ignores keys, so a repeated request is a repeated effect.
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./work.ts";

export interface Arrival {
  key: string;
  /** On the machine's monotonic clock, in milliseconds. */
  at: number;
}

const [port = 0, delayMs = 0] = process.argv.slice(2).map(Number);
const arrivals: Arrival[] = [];
const receipts = new Map<string, number>();

await listen(port, async ({ method, url = "", headers }) => {
  if (url === "/arrivals") return method === "DELETE" ? arrivals.splice(0).length : arrivals;
  const key =
    method === "POST" ? String(headers["idempotency-key"]) : decodeURIComponent(url.slice("/effects/".length));
  if (method === "POST") {
    receipts.set(key, arrivals.push({ key, at: Number(process.hrtime.bigint()) / 1e6 }));
    if (delayMs > 0) await sleep(delayMs);
  }
  return receipts.has(key) ? { key, receipt: receipts.get(key) } : undefined;
});

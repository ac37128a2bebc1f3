// Runs brokers and a registry until SIGTERM, and writes their addresses to kafka.json: kafka.js FOLDER BROKERS
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startLocalKafka } from "../../scripts/kafka/local.ts";

const [folder = ".", count] = process.argv.slice(2);
const stopped = once(process, "SIGTERM");
const alive = setInterval(() => {}, 60_000);
const { brokers, registry, stop } = await startLocalKafka({ directory: join(folder, "kafka"), count: Number(count) });
writeFileSync(join(folder, "kafka.draft"), JSON.stringify({ brokers, registry }));
renameSync(join(folder, "kafka.draft"), join(folder, "kafka.json"));
await stopped;
await stop();
clearInterval(alive);

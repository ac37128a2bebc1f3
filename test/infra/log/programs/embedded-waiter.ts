// Waits as a guest with nothing else to keep it alive, then closes the log with another wait pending.
import { openEmbeddedLog } from "../../../../infra/log/embedded/log.ts";

const log = await openEmbeddedLog(process.argv[2] ?? "", "guest");
const { signal } = new AbortController();
const waiting = log.wait("missions", 0, 0, signal);
void log.wait("effects", 0, 0, signal);
console.log("waiting");
console.log(String((await waiting)[0]?.body));
await log.close();

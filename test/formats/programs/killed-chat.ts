// Leaves a conversation with a payment, an open turn and a request to confirm, prints what has happened, and is killed.
import { setTimeout as sleep } from "node:timers/promises";

await import("./past.ts");
const { open } = await import("pawl");
const { chat } = await import("../office.ts");

const world = { happened: [], hangs: () => false };
const { colony, pay } = chat(world);
const runtime = await open(colony, { data: process.argv[2] });
const turn = (id: string) => runtime.turn({ session: "chat", id, by: "maya", input: { customer: "maya" } });

const first = await turn("first");
await first.propose(pay, { name: "small", cents: 300 });
await first.close();
await (await turn("second")).propose(pay, { name: "large", cents: 600 });
// Past the next save of the caches.
await sleep(5_000);
console.log(JSON.stringify(world.happened));
process.kill(process.pid, "SIGKILL");

// Leaves work of every kind in flight in the folder that it is given, prints what has happened, and is killed.
import { setTimeout as sleep } from "node:timers/promises";

await import("./past.ts");
const { open } = await import("pawl");
const { shop } = await import("../colony.ts");

const HANGING = ["after landed", "before lost", "after unknown", "thinking of pondered"];
const world = { happened: [], hangs: (what: string) => HANGING.includes(what) };
const runtime = await open(shop(world), { data: process.argv[2] });
const start = (name: string, kind: "pay" | "ship" | "book", cents = 100, notes = "") =>
  runtime.start({ name, kind, cents, notes }, { id: name, by: "asker" });

await (await start("finished", "pay", 3_000)).result();
await Promise.all([
  ...["landed", "lost"].map((name) => start(name, "pay")),
  start("pondered", "pay", 100, "long enough to be stored apart. ".repeat(1_000)),
  start("approved", "pay", 6_000),
  start("unknown", "ship"),
  start("undone", "book"),
]);
// Past the next save of the caches.
await sleep(5_000);
console.log(JSON.stringify(world.happened));
process.kill(process.pid, "SIGKILL");

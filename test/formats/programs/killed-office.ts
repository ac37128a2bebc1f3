// Leaves a held mission, a waiting retry, half a batch, a label and snapshots, prints what has happened, and is killed.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

await import("./past.ts");
const { openManifest } = await import("../../../infra/shell/snapshot-format.ts");
const { memorySnapshots } = await import("../../support/snapshots.ts");
const { go, ITEMS, office } = await import("../office.ts");
const { openWithSnapshots } = await import("../snapshots.ts");

const [, , data = ""] = process.argv;
const HANGING = ["the bank of postponed", "the signature of 107", "item 255"];
const world = { happened: [], hangs: (what: string) => HANGING.includes(what) };
const snapshots = memorySnapshots(1);

const earlier = await openWithSnapshots(office(world, { withScribe: true }), data, snapshots);
await earlier.start("held", { id: "held", plan: "letter" });
await earlier.close();

const runtime = await openWithSnapshots(office(world, { withScribe: false }), data, snapshots);
await runtime.send("held", go, null);
for (const id of ["labelled", "unlabelled"]) await (await runtime.start(id, { id, plan: "errand" })).result();
await runtime.label("labelled", { right: false, by: "reviewer" });
await runtime.start("postponed", { id: "postponed", plan: "errand" });
await runtime.start([...Array(ITEMS).keys()], { id: "batch", plan: "batch" });
// Past the next save of the caches.
await sleep(5_000);

const index = await snapshots.index(0);
const offsets = Object.values(index).flatMap((offset) => [
  offset,
  ...(openManifest(snapshots.parts[offset], runtime.hub.keyring)?.blocks.flatMap((block) => block.offsets) ?? []),
]);
const parts = Object.fromEntries(offsets.map((offset) => [offset, snapshots.parts[offset]?.toString("base64")]));
writeFileSync(join(data, "..", "snapshots.json"), `${JSON.stringify({ index, parts }, null, 2)}\n`);
console.log(JSON.stringify(world.happened));
process.kill(process.pid, "SIGKILL");

// Prints each effect's id, and is killed in the handler of the order "fatal".
import { writeSync } from "node:fs";
import { consumer } from "pawl";

await consumer({
  name: "shipments",
  topics: ["effects"],
  handle(event, { id }) {
    if (event.type !== "EffectApplied") return;
    writeSync(1, `${id}\n`);
    if (event.mission === "fatal") process.kill(process.pid, "SIGKILL");
  },
}).start({ data: process.argv[2] });

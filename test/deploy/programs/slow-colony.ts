// Its worker says which process ran it. In a folder that has the file `hang`, it leaves the file `begun` and never ends.
import { existsSync, writeFileSync } from "node:fs";
import { colony, worker } from "pawl";
import { z } from "zod";

const witness = worker({
  name: "witness",
  input: z.object({ team: z.string() }),
  timeoutMs: 3_600_000,
  run() {
    if (!existsSync("hang")) return process.pid;
    writeFileSync("begun", "");
    return new Promise<number>(() => {});
  },
});

export default colony({ name: "witness", workers: [witness], policy: {}, scope: "team" });

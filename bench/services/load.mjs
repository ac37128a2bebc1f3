// Runs missions in lanes, on the built package: load.mjs COLONY DATA MISSIONS STEPS LANES remote|here
import { createJiti } from "jiti";
import * as pawl from "pawl";
import * as zod from "zod";

const [file, data, missions, steps, lanes, hosts] = process.argv.slice(2);
const { PAWL_BROKERS, PAWL_REGISTRY: registry, PAWL_PREFIX: prefix, PAWL_KEYS: keys } = process.env;
const colony = await createJiti(file, { virtualModules: { pawl, zod } }).import(file, { default: true });
const options = { data, keys, brokers: PAWL_BROKERS.split(","), registry, prefix, concurrency: Number(lanes) };
const runtime = await pawl.open(colony, { ...options, remote: hosts === "remote" });

const input = Array.from({ length: Number(steps) }, (_, index) => index);
let started = 0;
async function lane(_, number) {
  while (started++ < Number(missions)) {
    const { status, reason } = await (await runtime.start({ team: `team-${number}`, steps: input })).result();
    if (status !== "done") throw new Error(reason);
  }
}
await Promise.all(Array.from({ length: Number(lanes) }, lane));
await runtime.close();

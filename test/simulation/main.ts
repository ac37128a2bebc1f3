// npm run soak -- [COUNT] [FIRST_SEED] [--trace] [--outages]
import { setImmediate as breathe } from "node:timers/promises";
import { program } from "commander";
import { wholeNumber } from "../../cli/flags/common.ts";
import { loadSimulation } from "./load.ts";

const PROGRESS_EVERY_SEEDS = 1_000;

program
  .name("npm run soak --")
  .argument("[count]", "how many seeds to run", wholeNumber, 100_000)
  .argument("[first]", "the first seed", wholeNumber, 0)
  .option("--outages", "take the model, the fact source and the target away for ten minutes each")
  .option("--trace", "print every fault, effect and event")
  .parse();
const [count, first] = program.processedArgs as [number, number];

const { simulate } = await loadSimulation();
const totals = { seeds: 0, failed: 0, effects: 0, faults: 0 };
let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    interrupted = true;
  });
}

for (let seed = first; seed < first + count && !interrupted; seed++) {
  const { violations, effects, faults } = await simulate(seed, {
    longOutages: program.opts().outages,
    ...(program.opts().trace && { trace: console.log }),
  });
  totals.seeds++;
  totals.effects += effects;
  totals.faults += faults.length;
  if (violations.length > 0) {
    totals.failed++;
    const replay = `npm run soak -- 1 ${seed} --trace${program.opts().outages ? " --outages" : ""}`;
    console.log(`Seed ${seed} failed. Replay it with: ${replay}\n  ${violations.join("\n  ")}`);
  }
  if (totals.seeds % PROGRESS_EVERY_SEEDS === 0) console.error(JSON.stringify(totals));
  await breathe();
}
const { user, system } = process.cpuUsage();
console.log(JSON.stringify({ first, ...totals, cpuSeconds: Math.round((user + system) / 1e6) }));
process.exitCode = totals.failed > 0 ? 1 : 0;

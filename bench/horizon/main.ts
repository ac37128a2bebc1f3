// Towers of Hanoi through the real services, with a simulated worker: npm run horizon. See docs/explanation/horizon.md.
import { resolve } from "node:path";
import { Command } from "commander";
import { z } from "zod";
import { towers } from "./colony.ts";
import { compare } from "./compare.ts";
import { drive } from "./driver.ts";
import { report, whole } from "./report.ts";
import { score } from "./score.ts";
import { Settings } from "./settings.ts";
import { simulatedModel } from "./simulated-model.ts";

const COMPARED_STEPS = 10_000;

const program: Command = new Command("horizon")
  .option("--disks <n>", "the size of the puzzle", Number, 20)
  .option("--steps <n>", `stop after this many (default: all, or ${COMPARED_STEPS} with --compare)`, Number)
  .option("--seed <n>", "of the simulated model", Number, 1)
  .option("--error-rate <share>", "of all samples", Number, 0.01)
  .option("--hard-error-rate <share>", "puts all the errors on a few steps, where this share is wrong", Number)
  .option("--k <n>", "the lead that wins a vote (default: from the error rate and the steps)", Number)
  .option("--kill-at <percents>", "where the solver gets SIGKILL", "2,7,15,25,95")
  .option("--data <folder>", "the log, from which a stopped run resumes (default: .pawl/horizon-DISKS)")
  .option("--compare", "shorter runs instead: with no gate, and with correlated errors");
const options = program.parse().opts();

function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  return parsed.success ? parsed.data : program.error(z.prettifyError(parsed.error), { exitCode: 2 });
}

const settings = checked(Settings, {
  ...options,
  steps: options.steps ?? Math.min(2 ** options.disks - 1, options.compare ? COMPARED_STEPS : Infinity),
  hardErrorRate: options.hardErrorRate ?? options.errorRate,
  k: options.k ?? null,
  rules: true,
});
const Kills = z.object({ killAt: z.array(z.coerce.number().min(0).max(100)) });
const percents = checked(Kills, { killAt: options.killAt.split(",").filter(Boolean) }).killAt;
const { disks, steps, errorRate, seed } = settings;
console.log(`${disks} disks, ${whole(steps)} steps. The model is simulated: error rate ${errorRate}, seed ${seed}.`);

if (options.compare) {
  console.log(await compare(settings));
} else {
  const data = resolve(options.data ?? `.pawl/horizon-${disks}`);
  console.log(`k = ${towers(settings, simulatedModel(settings)).k}. The log is in ${data}.\n`);
  let shownAt = Date.now();
  await drive({
    data,
    settings,
    killAt: percents.map((percent) => (steps * percent) / 100),
    onReading({ step }) {
      if (Date.now() - shownAt < 30_000) return;
      console.error(`At step ${whole(step)}.`);
      shownAt = Date.now();
    },
  }).catch((error: Error) => program.error(error.message));
  console.error("Marking the log.");
  const marks = await score(data, settings);
  console.log(report(data, marks));
  if (marks.wrong > 0 || marks.steps !== steps) process.exitCode = 1;
}

// Shorter runs beside the main one: the same worker with no gate, and errors that cluster on hard steps.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { drive } from "./driver.ts";
import { ratio, table, whole } from "./report.ts";
import { score } from "./score.ts";
import type { Settings } from "./settings.ts";

const percent = (share: number) => `${Number((100 * share).toFixed(1))}%`;

export async function compare(common: Settings): Promise<string> {
  const { errorRate } = common;
  const voting = (k: number, rates: number[]) =>
    rates.filter((rate) => rate >= errorRate).map((hardErrorRate) => ({ k, hardErrorRate, rules: true }));
  const variants = [
    { k: 1, hardErrorRate: errorRate, rules: false },
    ...voting(5, [errorRate, 0.1, 0.3, 0.5, 0.7]),
    ...voting(10, [0.3, 0.5, 0.7]),
  ];
  const rows: string[][] = [];
  for (const variant of variants) {
    console.error(`Run ${rows.length + 1} of ${variants.length}.`);
    const { steps, wrong, firstWrong, samples } = await runOnce({ ...common, ...variant });
    rows.push([
      variant.rules ? `rules, k = ${variant.k}` : "none",
      percent(errorRate / variant.hardErrorRate),
      percent(variant.hardErrorRate),
      whole(steps),
      whole(wrong),
      firstWrong === null ? "-" : whole(firstWrong),
      ratio(samples, steps),
    ]);
  }
  return table(["Gate", "Hard steps", "Error on them", "Steps", "Wrong", "First wrong", "Samples a step"], rows);
}

async function runOnce(settings: Settings) {
  const data = mkdtempSync(join(tmpdir(), "pawl-horizon-"));
  try {
    await drive({ data, settings, killAt: [] });
    return await score(data, settings);
  } finally {
    rmSync(data, { recursive: true, force: true });
  }
}

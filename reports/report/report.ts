// Runs every query of `pawl report`. The result is what `--json` prints.
import { drift } from "./drift.ts";
import { sharedAncestors } from "./lineage.ts";
import { measure } from "./measure.ts";
import { planOutcomes } from "./outcomes.ts";
import { scaling } from "./scaling.ts";
import type { ScratchDatabase } from "./scratch.ts";
import { signs } from "./signs.ts";
import { debt, spending } from "./spending.ts";
import { handoffs, performanceBy, toolUse } from "./success.ts";
import { helperWorth, retryWorth, ruleWorth, verifierWorth } from "./worth.ts";

export type Report = ReturnType<typeof report>;

export function report(scratch: ScratchDatabase) {
  const [ancestors, scales, links] = [sharedAncestors(scratch), scaling(scratch), handoffs(scratch)];
  return {
    missions: scratch.one<Record<"done" | "failed" | "cancelled" | "open", number>>(`
      select total(status = 'done') done, total(status = 'failed') failed, total(status = 'cancelled') cancelled,
        total(status = 'open') open from missions`),
    plans: planOutcomes(scratch, measure(scratch)),
    workers: performanceBy(scratch, "worker"),
    models: performanceBy(scratch, "model"),
    steps: performanceBy(scratch, "step"),
    tools: toolUse(scratch),
    handoffs: links,
    // This is null if no receiver ever failed.
    weakestHandoff: links.find(({ firstTry }) => firstTry.count < firstTry.of) ?? null,
    signs: signs(scratch, ancestors.share, scales),
    sharedAncestors: ancestors.examples,
    scaling: scales,
    spending: spending(scratch),
    debt: debt(scratch),
    drift: drift(scratch),
    verifiers: verifierWorth(scratch),
    rules: ruleWorth(scratch),
    helpers: helperWorth(scratch),
    retries: retryWorth(scratch),
  };
}

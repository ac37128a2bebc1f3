// All that `pawl report` tells, from the log alone.
import { type Drift, drift } from "./drift.ts";
import { type SharedAncestor, sharedAncestors } from "./lineage.ts";
import { measure } from "./measure.ts";
import { type PlanOutcome, planOutcomes } from "./outcomes.ts";
import type { Logged } from "./read.ts";
import { type Scale, scaling } from "./scaling.ts";
import { type Sign, signs } from "./signs.ts";
import { type Debt, debt, type Spending, spending } from "./spending.ts";
import { type Handoff, handoffs, type Performance, performanceBy, type ToolUse, toolUse } from "./success.ts";
import {
  type HelperWorth,
  helperWorth,
  type RetryWorth,
  type RuleWorth,
  retryWorth,
  ruleWorth,
  type VerifierWorth,
  verifierWorth,
} from "./worth.ts";

export interface Report {
  missions: Record<"done" | "failed" | "cancelled" | "open", number>;
  plans: PlanOutcome[];
  workers: Performance[];
  models: Performance[];
  /** A step of a plan is a type of task. */
  steps: Performance[];
  tools: ToolUse[];
  handoffs: Handoff[];
  /** Null if no receiver ever failed. */
  weakestHandoff: Handoff | null;
  signs: Sign[];
  sharedAncestors: SharedAncestor[];
  scaling: Scale[];
  spending: Spending[];
  debt: Debt;
  drift: Drift[];
  verifiers: VerifierWorth[];
  rules: RuleWorth[];
  helpers: HelperWorth[];
  retries: RetryWorth[];
}

export function report(logged: Logged): Report {
  const { scratch } = logged;
  const [ancestors, scales, links] = [sharedAncestors(scratch), scaling(scratch), handoffs(scratch)];
  return {
    missions: scratch.one(`
      select total(status = 'done') done, total(status = 'failed') failed, total(status = 'cancelled') cancelled,
        total(status = 'open') open from missions`),
    plans: planOutcomes(logged, measure(scratch)),
    workers: performanceBy(scratch, "worker"),
    models: performanceBy(scratch, "model"),
    steps: performanceBy(scratch, "step"),
    tools: toolUse(scratch),
    handoffs: links,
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

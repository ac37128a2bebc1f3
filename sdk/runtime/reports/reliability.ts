// A colony's plans as the plan check and the simulator take them. No worker, model or target is called.

import { assumedGates, type CheckOptions, checkPlan, type PlanCheck } from "../../../reports/check/check.ts";
import { percent } from "../../../reports/pages/figures.ts";
import type { Rubric } from "../../../reports/reliability/gates.ts";
import { type Measured, NOTHING_MEASURED } from "../../../reports/reliability/measured.ts";
import { type Model, modelOf } from "../../../reports/reliability/model.ts";
import { Outline } from "../../../reports/reliability/outline.ts";
import { planFlow } from "../../../reports/reliability/plan-flow.ts";
import type { Knowledge } from "../../../reports/reliability/step-rates.ts";
import type { Experiment } from "../../../reports/simulate/simulation.ts";
import type { PlanGraph } from "../../../schemas/definitions/plan.ts";
import { unpack } from "../../../schemas/events/parts.ts";
import type { Colony } from "../../define/colony.ts";
import { planDocument, policyDocument } from "../../define/documents.ts";
import { planNamed } from "../client/starting.ts";

export interface Basis {
  /** The name of one plan. */
  plan?: string | undefined;
  measured?: Measured | undefined;
  /** Parameters of the model, in place of its defaults and of what was measured. */
  given?: Partial<Model> | undefined;
}

/** For a worker with no rate, where the simulator is given none. */
const ASSUMED_RELIABILITY = 0.95;

export function checkPlans(colony: Colony, options: Basis & CheckOptions = {}): PlanCheck[] {
  return knowledgeOf(colony, options).map((knowledge) => checkPlan(knowledge, options));
}

/** The colony's first plan, or the one named, beside other designs for as many tasks at its workers' mean rate. */
export function planExperiment(
  colony: Colony,
  basis: Basis & { reliability?: number | undefined } = {},
): Pick<Experiment, "job" | "plan"> {
  const { reliability: assumedReliability = ASSUMED_RELIABILITY } = basis;
  const knowledge = { ...(knowledgeOf(colony, basis)[0] as Knowledge), assumedReliability };
  const { flow, steps, tasks, notes } = planFlow(knowledge);
  const unrated = [...new Set(steps.filter(({ source }) => source === "none").map(({ worker }) => worker))];
  const guess = `With no declared or measured rate, these are assumed right ${percent(assumedReliability)} of the time: ${unrated.join(", ")}.`;
  const product = steps.reduce((all, { reliability }) => all * (reliability ?? assumedReliability), 1);
  return {
    job: { steps: Math.round(tasks), reliability: product ** (1 / Math.max(1, steps.length)), attempts: 3, lead: 1 },
    plan: {
      name: knowledge.outline.graph.name,
      flow,
      notes: [...(unrated.length > 0 ? [guess] : []), ...notes, ...assumedGates(steps, knowledge)],
    },
  };
}

function knowledgeOf(colony: Colony, { plan: wanted, measured = NOTHING_MEASURED, given }: Basis): Knowledge[] {
  const plans = wanted === undefined ? colony.plans : [planNamed(colony, wanted)];
  const rubric = unpack(policyDocument(colony)) as unknown as Rubric;
  const { model } = modelOf(given, measured.model);
  return plans.map((plan) => ({
    outline: new Outline(unpack(planDocument(plan)) as PlanGraph),
    rubric,
    model,
    measured,
  }));
}

// What `pawl simulate` works out: its subject, the other designs for the same job, and how each fares with length.
import { expectedSamples, voteError } from "../../schemas/definitions/voting.ts";
import { percent } from "../pages/figures.ts";
import { type Flow, sequence } from "../reliability/flow.ts";
import type { ReliabilityModel, Sources } from "../reliability/model.ts";
import { planFlow } from "../reliability/plan-flow.ts";
import { assumedGates, type Knowledge } from "../reliability/step-rates.ts";
import { designsOf, type Job, UNGATED_CHAIN } from "./designs.ts";
import { type Estimate, estimate } from "./monte-carlo.ts";

export interface Experiment {
  job: Job;
  /** Without a plan, the job is simulated as an ungated chain. */
  plan?: { name: string; flow: Flow; notes: string[] };
  model: ReliabilityModel;
  sources: Sources;
  runs: number;
  seed: number;
}

export interface Simulation extends Estimate, Job {
  /** The plan, or null for an ungated chain. The figures at the top level are those of this subject. */
  plan: string | null;
  seed: number;
  /** If steps vote: the chance that a vote of independent samples picks wrongly, and its mean number of samples. */
  voting: { error: number; samples: number } | null;
  designs: (Estimate & { name: string })[];
  model: ReliabilityModel;
  sources: Sources;
  notes: string[];
}

export interface Curve {
  name: string;
  points: (Estimate & { steps: number })[];
}

const SUBJECT_VISITS = 30_000_000;
const DESIGN_VISITS = 2_000_000;
const POINT_VISITS = 300_000;
const CURVE_POINTS = 10;

/** Sets a plan beside the other designs, which do as many tasks at the mean rate of the plan's workers. */
export function experimentFor(knowledge: Knowledge, assumedReliability = 0.95): Pick<Experiment, "job" | "plan"> {
  const { flow, steps, tasks, notes } = planFlow({ ...knowledge, assumedReliability });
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

export function simulate({ job, plan, model, sources, runs, seed }: Experiment): Simulation {
  const flows = designsOf(job, model);
  const subject = plan?.flow ?? flows.get(UNGATED_CHAIN) ?? sequence();
  const own = estimate(subject, model, { runs, seed, maxVisits: SUBJECT_VISITS });
  const designs = [...flows].map(([name, flow]) => ({
    name,
    ...(flow === subject ? own : estimate(flow, model, { runs, seed, maxVisits: DESIGN_VISITS })),
  }));
  const error = 1 - job.reliability;
  const voting = job.lead > 1 ? { error: voteError(error, job.lead), samples: expectedSamples(error, job.lead) } : null;
  return { ...own, ...job, plan: plan?.name ?? null, seed, voting, designs, model, sources, notes: plan?.notes ?? [] };
}

/** Simulates each design on shorter jobs too. Each curve ends at the simulation's own figures. */
export function curvesOf(simulation: Simulation): Curve[] {
  const { model, runs, seed, steps: longest } = simulation;
  const shorter = lengthsBelow(longest).map((steps) => ({ steps, flows: designsOf({ ...simulation, steps }, model) }));
  return simulation.designs.map(({ name, ...last }) => {
    const points = shorter.map(({ steps, flows }) => ({
      steps,
      ...estimate(flows.get(name) ?? sequence(), model, { runs, seed, maxVisits: POINT_VISITS }),
    }));
    return { name, points: [...points, { steps: longest, ...last }] };
  });
}

/** Evenly spaced job lengths, on a logarithmic scale if the job is long. */
function lengthsBelow(longest: number): number[] {
  const at = (share: number) => Math.max(1, Math.round(longest > 300 ? longest ** share : longest * share));
  const lengths = Array.from({ length: CURVE_POINTS }, (_, index) => at(index / CURVE_POINTS));
  return [...new Set(lengths)].filter((length) => length < longest);
}

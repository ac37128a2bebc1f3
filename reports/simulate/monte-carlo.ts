// Samples many seeded runs of a flow, and sums them up.
import { chancesOf } from "../reliability/chances.ts";
import type { Flow } from "../reliability/flow.ts";
import type { ReliabilityModel } from "../reliability/model.ts";
import { rate, ratio } from "../reliability/rate.ts";
import { seededRandom } from "./random.ts";
import { SimulatedRun } from "./run.ts";

export interface Sampling {
  runs: number;
  seed: number;
  /** No new run starts after this many parts of the flow have been visited, which bounds the time for a long plan. */
  maxVisits: number;
}

export interface Estimate {
  /** The share of runs that finished with no escaped error, and its 95% interval. */
  success: number;
  interval: [low: number, high: number];
  /** The same chance, computed exactly. */
  exact: number;
  /** The share of runs that finished with an error that no gate saw. */
  finishedWrong: number;
  /** The mean tokens of a run that finishes. Null if none did. */
  cost: number | null;
  /** All the tokens spent, divided by the number of runs that succeeded. */
  costPerSuccess: number | null;
  /** The mean debt of all runs. */
  debt: number;
  /** The share of runs that cascaded. */
  cascades: number;
  runs: number;
}

export function estimate(flow: Flow, model: ReliabilityModel, { runs: wanted, seed, maxVisits }: Sampling): Estimate {
  const random = seededRandom(seed);
  const total = { runs: 0, visits: 0, right: 0, finished: 0, finishedCost: 0, cost: 0, debt: 0, cascades: 0 };
  for (; total.runs < wanted && total.visits < maxVisits; total.runs++) {
    const run = new SimulatedRun(model, random);
    if (run.follow(flow)) {
      total.finished++;
      total.finishedCost += run.cost;
      if (run.escaped === 0) total.right++;
    }
    if (run.cascaded) total.cascades++;
    total.cost += run.cost;
    total.debt += run.debt;
    total.visits += run.visits;
  }
  const { runs, right, finished } = total;
  const { low, high } = rate(right, runs);
  return {
    success: right / runs,
    interval: [low, high],
    exact: chancesOf(flow, model).right,
    finishedWrong: (finished - right) / runs,
    cost: ratio(total.finishedCost, finished),
    costPerSuccess: ratio(total.cost, right),
    debt: total.debt / runs,
    cascades: total.cascades / runs,
    runs,
  };
}

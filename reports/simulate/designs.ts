// Six designs for the same steps. The work itself costs 1 in each. The rest is handoffs, gates, votes and retries.
import { type Flow, type FlowStep, type GateRates, repeat, sequence } from "../reliability/flow.ts";
import type { ReliabilityModel } from "../reliability/model.ts";

export interface Job {
  steps: number;
  /** The chance that one sample of one step is right, its handoff included. */
  reliability: number;
  /** How many attempts a gated step has. */
  attempts: number;
  /** How many votes an answer must lead by at each step. 1 means that there is no vote. */
  lead: number;
}

export const UNGATED_CHAIN = "ungated chain";

export function designsOf({ steps, reliability, attempts, lead }: Job, model: ReliabilityModel): Map<string, Flow> {
  const { catches, wronglyRefuses, checkCost, briefingCost, historyCost, handoffErrors } = model;
  const gate: GateRates = { catches, wronglyRefuses, cost: checkCost };
  const error = 1 - reliability;
  const first: FlowStep = {
    kind: "step",
    error,
    failure: { first: 0, retry: 0 },
    attempts,
    gate: null,
    lead,
    cost: { own: 1 / steps, perEarlierStep: 0 },
  };
  const briefed: FlowStep = { ...first, cost: { own: 1 / steps + briefingCost, perEarlierStep: 0 } };
  const rereading: FlowStep = { ...first, cost: { ...briefed.cost, perEarlierStep: historyCost } };
  const coordinating: FlowStep = { ...first, cost: { own: briefingCost, perEarlierStep: historyCost } };
  const chain = (changes: Partial<FlowStep>) =>
    sequence({ ...first, ...changes }, repeat(steps - 1, { ...rereading, ...changes }));

  return new Map([
    ["one worker", repeat(steps, { ...first, error: error * (1 - handoffErrors) })],
    [UNGATED_CHAIN, chain({})],
    ["gated chain", chain({ gate })],
    ["plan and execute", sequence({ ...coordinating, gate }, repeat(steps, { ...briefed, gate }))],
    // The supervisor reads all that went before, to judge each result. Nothing judges its routing or its merging.
    ["supervisor", sequence(coordinating, repeat(steps, { ...rereading, gate }), coordinating)],
    // Each worker also chooses who goes next, which is a second chance of a bad handoff.
    ["swarm", chain({ error: Math.min(1, error * (1 + handoffErrors)) })],
  ]);
}

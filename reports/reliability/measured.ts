// What a log has measured, in the form in which the plan check and the simulator take it.
import type { Model } from "./model.ts";
import type { Rate } from "./rate.ts";

export interface MeasuredStep {
  plan: string;
  step: string;
  worker: string;
  /** As the worker declares it. A rate measured on one model says nothing of another. */
  model: string | null;
  /** The shares of first attempts, and of retries, whose result was accepted. */
  first: Rate;
  retry: Rate;
  /** How many of its results a gate or the next worker turned back. */
  caught: number;
  /** The mean of one attempt. */
  tokens: number;
}

export interface MeasuredShape {
  plan: string;
  step: string;
  /** Which of the step's blocks. */
  place: number;
  /** How often the step opens that block, on average. */
  openings: number;
}

export interface Measured {
  steps: MeasuredStep[];
  shapes: MeasuredShape[];
  /** By plan, the share of completion checks that passed. */
  completions: { plan: string; passed: Rate }[];
  /** Each tool that a worker has asked for, and each worker that it has delegated to. */
  used: { worker: string; name: string }[];
  /** The simulator's parameters for which there was enough to go on. */
  model: Partial<Model>;
}

export const NOTHING_MEASURED: Measured = { steps: [], shapes: [], completions: [], used: [], model: {} };

// A plan reduced to what decides its reliability. `chances.ts` computes over it, and `run.ts` samples it.
import { expectedSamples, voteError } from "../../schemas/definitions/voting.ts";
import type { Model } from "./model.ts";

export type Flow = Step | Sequence | Repeat | Join | Either | Optional | Completion;

export interface Step {
  kind: "step";
  /** The chance that one sample is wrong in a way that only a gate can see. */
  error: number;
  /** The chance that a first attempt, and then a retry, fails for all to see. */
  failure: { first: number; retry: number };
  attempts: number;
  gate: Gate | null;
  /** The k of a vote. 1 is no vote. */
  lead: number;
  /** Of one sample: `own`, and `perEarlierStep` for each step that the run has behind it. */
  cost: { own: number; perEarlierStep: number };
}

export interface Gate {
  /** The chance that it refuses a wrong result. */
  catches: number;
  /** The chance that it refuses a right one. */
  wronglyRefuses: number;
  /** As a share of one sample's cost. */
  cost: number;
}

export interface Sequence {
  kind: "sequence";
  parts: Flow[];
}

export interface Repeat {
  kind: "repeat";
  times: number;
  body: Flow;
}

/** Branches side by side, of which the first `needed` to finish are used. */
export interface Join {
  kind: "join";
  needed: number;
  branches: Flow[];
  /** A branch is begun, and paid for, only while more are needed. */
  inTurn?: boolean;
}

/** One of several ways, whose shares add up to 1. */
export interface Either {
  kind: "either";
  ways: { share: number; flow: Flow }[];
}

/** If it stops, the run goes on without it. */
export interface Optional {
  kind: "optional";
  body: Flow;
}

/** A check of the whole. It is not retried. */
export interface Completion {
  kind: "completion";
  body: Flow;
  gate: Gate;
  cost: number;
}

export const sequence = (...parts: Flow[]): Flow => ({ kind: "sequence", parts });
export const repeat = (times: number, body: Flow): Flow => ({ kind: "repeat", times, body });

export const NO_GATE: Gate = { catches: 0, wronglyRefuses: 0, cost: 0 };

/** A step's errors, split into those that every sample and retry shares and those that are drawn afresh. */
export interface Errors {
  /** The chance that the step is one on which every sample gives the same wrong answer. */
  shared: number;
  /** Otherwise, the chance that an attempt is wrong, after any vote. */
  fresh: number;
  /** Otherwise, the mean number of samples in an attempt. */
  samples: number;
}

/** The split leaves the error rate of one sample as it is. `strain` multiplies that rate. */
export function errorsOf({ error, lead }: Step, model: Model, misread: boolean, strain = 1): Errors {
  const strained = Math.min(1, error * strain);
  const rate = misread ? strained + (1 - strained) * model.poison : strained;
  const shared = rate * model.sharedErrors;
  const fresh = shared === 1 ? 1 : (rate - shared) / (1 - shared);
  if (lead === 1) return { shared, fresh, samples: 1 };
  return { shared, fresh: voteError(fresh, lead), samples: expectedSamples(fresh, lead) };
}

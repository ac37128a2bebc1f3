// One worker's chances at one step: as measured where a log has seen it, and otherwise as declared.
import type { Step } from "./flow.ts";
import { gateOf, type JudgedGate, type Rubric } from "./gates.ts";
import type { Measured, MeasuredStep } from "./measured.ts";
import type { Model } from "./model.ts";
import type { Outline } from "./outline.ts";

export interface Knowledge {
  outline: Outline;
  rubric: Rubric;
  model: Model;
  measured: Measured;
  /** Which end of each measured interval to take, in place of the rate itself. */
  bound?: "low" | "high";
  /** For a worker with no rate. Without it, such a worker is taken never to err. */
  assumedReliability?: number;
}

export interface RatedStep {
  step: string;
  worker: string;
  source: "measured" | "declared" | "none";
  /** Of a first attempt, or where it is declared for a worker that votes, of one sample. */
  reliability: number | null;
  gate: JudgedGate | null;
  seen: MeasuredStep | undefined;
  /** It was measured, but by a log in which nothing could have shown a wrong result. */
  blind: boolean;
  flow: Omit<Step, "cost">;
}

export function rateStep(knowledge: Knowledge, step: string, worker: string): RatedStep {
  const { outline, rubric, model, measured, bound = "rate", assumedReliability = 1 } = knowledge;
  const { attempts, reliability, votes, model: workerModel } = outline.worker(worker);
  const plan = outline.graph.name;
  const gate = gateOf(rubric, worker, model);
  const seen = measured.steps.find(
    (found) => found.plan === plan && found.step === step && found.worker === worker && found.model === workerModel,
  );
  const flow: RatedStep["flow"] = {
    kind: "step",
    error: 1 - (reliability ?? assumedReliability),
    failure: { first: 0, retry: 0 },
    attempts,
    gate,
    lead: votes ?? 1,
  };
  const known = { step, worker, gate, seen };
  if (!seen) return { ...known, source: reliability === null ? "none" : "declared", reliability, blind: false, flow };

  const first = seen.first[bound] ?? 0;
  const retry = seen.retry.of > 0 ? (seen.retry[bound] ?? 0) : first;
  const blind = gate === null && !measured.completions.some((found) => found.plan === plan);
  // What the gate and the vote did is in the measured rates. Errors that the log could not see stay as declared.
  const unseen = blind && reliability !== null ? {} : { error: 0, lead: 1 };
  const failure = { first: 1 - first, retry: 1 - retry };
  const measuredFlow = {
    ...flow,
    ...unseen,
    failure,
    gate: gate && { catches: 0, wronglyRefuses: 0, cost: gate.cost },
  };
  return { ...known, source: "measured", reliability: first, blind, flow: measuredFlow };
}

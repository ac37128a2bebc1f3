import { modelOf } from "../../reports/reliability/model.ts";
import { simulationDocument } from "../../reports/simulate/document.ts";
import { curvesOf, type Experiment, simulate } from "../../reports/simulate/simulation.ts";
import { MAX_LEAD } from "../../schemas/definitions/voting.ts";
import { InputError } from "../../schemas/errors.ts";
import type { Basis } from "../../sdk/runtime/reports/reliability.ts";
import type { CommonFlags } from "../flags/common.ts";
import { givenParameters, inRange, measuredRates } from "./settings.ts";
import { type ShowFlags, show } from "./show.ts";

interface SimulateFlags extends CommonFlags, ShowFlags {
  plan?: string;
  measured?: boolean;
  steps?: number;
  reliability?: number;
  vote?: number;
  attempts?: number;
  set?: string[];
  runs?: number;
  seed?: number;
}

const MAX_STEPS = 10_000_000;

export async function runSimulate(colonyFile: string | undefined, flags: SimulateFlags): Promise<void> {
  const { runs = 100_000, seed = 1 } = flags;
  const sampling = { runs: inRange("--runs", runs, 1, 10_000_000), seed };
  const basis = { ...flags, given: givenParameters(flags.set), measured: await measuredRates(flags) };
  const subject = colonyFile === undefined ? chainOf(flags) : await planOf(colonyFile, basis);
  const job = { ...subject.job, attempts: inRange("--attempts", flags.attempts ?? subject.job.attempts, 1, 100) };
  const simulation = simulate({ ...subject, job, ...modelOf(basis.given, basis.measured?.model), ...sampling });
  show(simulation, simulationDocument(simulation, flags.html === undefined ? undefined : curvesOf(simulation)), flags);
}

function chainOf({ steps, reliability, vote = 1, plan }: SimulateFlags): Pick<Experiment, "job"> {
  if (steps === undefined || reliability === undefined || plan !== undefined) {
    throw new InputError("Give a colony file, or both --steps and --reliability.");
  }
  const lead = inRange("--vote", vote, 1, MAX_LEAD);
  return { job: { steps: inRange("--steps", steps, 1, MAX_STEPS), reliability, attempts: 3, lead } };
}

async function planOf(file: string, basis: Basis & Pick<SimulateFlags, "steps" | "vote" | "reliability">) {
  if (basis.steps !== undefined || basis.vote !== undefined) {
    throw new InputError("--steps and --vote describe a chain. A colony's plan has its own, so give one or the other.");
  }
  const [{ loadColony }, { planExperiment }] = await Promise.all([
    import("../colony-file.ts"),
    import("../../sdk/runtime/reports/reliability.ts"),
  ]);
  const subject = planExperiment(await loadColony(file), basis);
  if (subject.job.steps > MAX_STEPS) {
    throw new InputError(
      `${file}: a mission could run over ${MAX_STEPS} tasks, too many to sample. pawl check computes its rate.`,
    );
  }
  return subject;
}

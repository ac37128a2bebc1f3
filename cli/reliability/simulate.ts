import { InputError } from "../../schemas/errors.ts";
import { MAX_LEAD } from "../../schemas/voting.ts";
import { settle } from "../../services/ledger/reliability/model.ts";
import { curvesOf, simulate } from "../../services/ledger/reliability/simulation.ts";
import { simulationDocument } from "../../services/ledger/reliability/simulation-document.ts";
import type { CommonFlags } from "../options.ts";
import { givenParameters, within } from "./settings.ts";
import { type ShowFlags, show } from "./show.ts";

interface Flags extends CommonFlags, ShowFlags {
  steps?: number;
  reliability?: number;
  vote?: number;
  attempts?: number;
  set?: string[];
  runs?: number;
  seed?: number;
}

export async function runSimulate(_colony: string | undefined, flags: Flags): Promise<void> {
  const { steps, reliability, vote = 1, attempts = 3, runs = 100_000, seed = 1 } = flags;
  if (steps === undefined || reliability === undefined) throw new InputError("Give --steps and --reliability.");
  const job = {
    steps: within("--steps", steps, 1, 10_000_000),
    reliability,
    attempts: within("--attempts", attempts, 1, 100),
    lead: within("--vote", vote, 1, MAX_LEAD),
  };
  const sampling = { runs: within("--runs", runs, 1, 10_000_000), seed };
  const simulation = simulate({ job, ...settle(givenParameters(flags.set)), ...sampling });
  show(simulation, simulationDocument(simulation, flags.html === undefined ? undefined : curvesOf(simulation)), flags);
}

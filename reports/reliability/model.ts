// The simulator's parameters. docs/guides/reliability.md states the model that they belong to.

/** The longest chain among the reference figures. */
export const CALIBRATED_STEPS = 20;

/** `max` is 1 for a chance or a share. An `assumed` default is a round guess. */
const assumed = (value: number, max: number, meaning: string) => ({ value, max, meaning, source: "assumed" as const });
/** A `calibrated` default was fitted to reference figures. */
const calibrated = (...fields: Parameters<typeof assumed>) => ({
  ...assumed(...fields),
  source: "calibrated" as const,
});

export const PARAMETERS = {
  catches: assumed(0.9, 1, "the chance that a verifier refuses a wrong result"),
  wronglyRefuses: assumed(0.02, 1, "the chance that a verifier refuses a right result"),
  checkCost: assumed(0.2, 1_000, "a gate's tokens, as a share of those of the sample that it checks"),
  handoffErrors: assumed(0.3, 1, "the share of a step's errors that come from its handoff"),
  sharedErrors: assumed(0, 1, "the share of errors that every sample and retry of the step repeats"),
  misreading: assumed(0, 1, "the chance that a run starts by misreading its objective"),
  poison: assumed(0.5, 1, "the chance that a misreading spoils a sample that would have been right"),
  briefingCost: calibrated(0.536, 1_000, "the tokens of a handoff, in multiples of one worker doing it all"),
  historyCost: calibrated(0.3016, 1_000, "the tokens that a handoff adds for each earlier step, in the same unit"),
  patchable: calibrated(0.78, 1, "the share of escaped errors that are patched, so that the run goes on"),
  patchDebt: calibrated(1.38, 1_000, "the debt of a patch at the first step"),
  debtGrowth: calibrated(0.048, 1_000, "the share by which a patch's debt grows for each earlier step, up to 20"),
  degradation: calibrated(0.05, 1_000, "the share by which each unit of debt raises later error rates"),
  cascadeDebt: calibrated(7.15, 1e9, "the debt past which the next escaped error breaks the patches and the run"),
};

export type ParameterName = keyof typeof PARAMETERS;
export type ReliabilityModel = Record<ParameterName, number>;
export type Sources = Record<ParameterName, "assumed" | "calibrated" | "measured" | "given">;

export const PARAMETER_NAMES = Object.keys(PARAMETERS) as ParameterName[];

/** A value that the user gave overrides a measured value, which overrides the default. */
export function modelOf(
  given: Partial<ReliabilityModel> = {},
  measured: Partial<ReliabilityModel> = {},
): { model: ReliabilityModel; sources: Sources } {
  const [model, sources] = [{} as ReliabilityModel, {} as Sources];
  for (const name of PARAMETER_NAMES) {
    model[name] = given[name] ?? measured[name] ?? PARAMETERS[name].value;
    if (given[name] !== undefined) sources[name] = "given";
    else sources[name] = measured[name] === undefined ? PARAMETERS[name].source : "measured";
  }
  return { model, sources };
}

import { z } from "zod";

/** What one run is. It is part of the mission's input, so a folder cannot be resumed with other settings. */
export const Settings = z
  .object({
    disks: z.int().min(1).max(30),
    /** How many moves to make. */
    steps: z.int().positive(),
    seed: z.int32(),
    /** The share of all samples that is wrong. */
    errorRate: z.number().gt(0).lt(0.5),
    /** The same, on the steps where errors occur at all. At `errorRate`, every step is alike. */
    hardErrorRate: z.number().max(1),
    /** The lead that wins a vote. Null has it chosen from the error rate and the horizon. */
    k: z.int().positive().nullable(),
    /** Whether the policy has the puzzle's rules. */
    rules: z.boolean(),
  })
  .refine(({ errorRate, hardErrorRate }) => hardErrorRate >= errorRate, "hard steps cannot be easier than the mean")
  .refine(({ disks, steps }) => steps < 2 ** disks, "there are more steps than the puzzle has");

export type Settings = z.infer<typeof Settings>;

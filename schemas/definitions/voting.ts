// The arithmetic of "sample until one answer leads by k". It takes the worst case, in which every wrong sample gives
// the same wrong answer, so that a vote is a gambler's ruin between two answers. Samples are taken to be independent.

/** The largest lead that a plan may ask for. */
export const MAX_LEAD = 100;

/** The chance that one vote picks the wrong answer, where each sample is wrong with `errorRate`. */
export function voteError(errorRate: number, k: number): number {
  return 1 / (1 + ((1 - errorRate) / errorRate) ** k);
}

/** The chance that `steps` votes in a row are all right. */
export function votingSuccess(errorRate: number, k: number, steps: number): number {
  return steps === 0 ? 1 : Math.exp(steps * Math.log1p(-voteError(errorRate, k)));
}

/** The mean number of samples that one vote buys. `discardRate` is the share thrown away as malformed or overlong. */
export function expectedSamples(errorRate: number, k: number, discardRate = 0): number {
  const drift = 1 - 2 * errorRate;
  const counted = Math.abs(drift) < 1e-6 ? k * k : (k * (1 - 2 * voteError(errorRate, k))) / drift;
  return counted / (1 - discardRate);
}

/** The smallest k at which `steps` votes are all right with a chance of `target`. Undefined if none up to MAX_LEAD is. */
export function chooseLead(errorRate: number, steps: number, target: number): number | undefined {
  for (let k = 1; k <= MAX_LEAD; k++) if (votingSuccess(errorRate, k, steps) >= target) return k;
  return undefined;
}

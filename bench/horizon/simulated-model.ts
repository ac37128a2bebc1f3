// Not a language model: a seeded simulation of one that is sometimes wrong.
import type { Settings } from "./settings.ts";
import { GOAL, legalMoves, type Move, type Position, places, play, thirdPeg } from "./towers.ts";

/**
 * Gives one reply at each call. A wrong reply is the worst kind: well formed and legal, so that no rule can stop it,
 * and always the same in one position, so that wrong votes add up.
 */
export function simulatedModel({ seed, errorRate, hardErrorRate }: Settings): (position: Position) => string {
  let asked = { step: -1, times: 0 };
  return (position) => {
    const { step } = position;
    asked = { step, times: asked.step === step ? asked.times + 1 : 1 };
    const isHard = uniform(seed, step, 0) < errorRate / hardErrorRate;
    const errs = isHard && uniform(seed, step, asked.times) < hardErrorRate;
    const best = bestMove(position);
    const move = errs ? legalMoves(position).find(({ from, to }) => from !== best?.from || to !== best.to) : best;
    if (!move) throw new Error("the puzzle is solved already");
    return JSON.stringify(play(position, move));
  };
}

/** A disk that is out of place needs all smaller ones on the third peg. The smallest such disk is free to move. */
function bestMove(position: Position): Move | undefined {
  let target = GOAL;
  let move: Move | undefined;
  for (const { disk, peg } of places(position)) {
    if (peg === target) continue;
    move = { disk, from: peg, to: target };
    target = thirdPeg(peg, target);
  }
  return move;
}

/** A number in [0, 1) that depends on these integers alone, so that a kill changes no draw. It mixes as MurmurHash3 does. */
function uniform(...integers: number[]): number {
  let hash = 0;
  for (const integer of integers) {
    hash = (hash ^ integer) + 0x9e3779b9;
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    hash ^= hash >>> 16;
  }
  return (hash >>> 0) / 2 ** 32;
}

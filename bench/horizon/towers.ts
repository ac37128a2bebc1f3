// The puzzle. All disks start on peg 0 and must end on peg 2. Disk 1 is the smallest.
import { z } from "zod";

export const GOAL = 2;
export const PEGS = [0, 1, 2];

const Peg = z.int().min(0).max(2);

/** After `step` moves. Each peg lists its disks from the bottom up. */
export const Position = z.object({ step: z.int(), pegs: z.array(z.array(z.int())).length(3) });
export const Move = z.object({ disk: z.int(), from: Peg, to: Peg });
/** What a worker answers: its move, and the position that the next worker is given. */
export const Turn = z.object({ move: Move, next: Position });

export type Position = z.infer<typeof Position>;
export type Move = z.infer<typeof Move>;
export type Turn = z.infer<typeof Turn>;

export function opening(disks: number): Position {
  return { step: 0, pegs: [Array.from({ length: disks }, (_, index) => disks - index), [], []] };
}

export function play({ step, pegs }: Position, move: Move): Turn {
  const moved = pegs.map((disks, peg) => {
    if (peg === move.from) return disks.filter((disk) => disk !== move.disk);
    return peg === move.to ? [...disks, move.disk] : disks;
  });
  return { move, next: { step: step + 1, pegs: moved } };
}

export function legalMoves({ pegs }: Position): Move[] {
  return pegs.flatMap((disks, from) => {
    const disk = disks.at(-1);
    if (disk === undefined) return [];
    return PEGS.filter((to) => (pegs[to]?.at(-1) ?? Infinity) > disk).map((to) => ({ disk, from, to }));
  });
}

/** Each disk with its peg, the largest first. */
export function places({ pegs }: Position): { disk: number; peg: number }[] {
  return pegs.flatMap((disks, peg) => disks.map((disk) => ({ disk, peg }))).sort((a, b) => b.disk - a.disk);
}

export const thirdPeg = (one: number, other: number) => 3 - one - other;

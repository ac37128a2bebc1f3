// Marks a finished run from its log, with every signature and chain checked. Only this judges whether a move was right.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { consumer } from "pawl";
import type { Settings } from "./settings.ts";
import { GOAL, legalMoves, opening, type Position, places, play, Turn, thirdPeg } from "./towers.ts";

export interface Tally {
  steps: number;
  wrong: number;
  samples: number;
}

export interface Score extends Tally {
  /** Counting from 1. */
  firstWrong: number | null;
  solved: boolean;
  tenths: Tally[];
}

export const tenthOf = (step: number, steps: number) => Math.min(9, Math.floor((10 * step) / steps));

/** The length of the shortest solution from here. */
function movesLeft(position: Position): number {
  let target = GOAL;
  let moves = 0;
  for (const { disk, peg } of places(position)) {
    if (peg === target) continue;
    moves += 2 ** (disk - 1);
    target = thirdPeg(peg, target);
  }
  return moves;
}

/** A step that was lost or repeated does not follow from the one before, so it is wrong too. */
export function isRight(position: Position, turn: Turn): boolean {
  const follows = legalMoves(position).some((move) => isDeepStrictEqual(play(position, move), turn));
  return follows && movesLeft(turn.next) === movesLeft(position) - 1;
}

export async function score(data: string, { disks, steps }: Settings): Promise<Score> {
  const total: Tally = { steps: 0, wrong: 0, samples: 0 };
  const tenths = Array.from({ length: 10 }, () => ({ ...total }));
  let position = opening(disks);
  let firstWrong: number | null = null;
  const count = (what: keyof Tally, amount: number) => {
    const tenth = tenths[tenthOf(position.step, steps)];
    if (tenth) tenth[what] += amount;
    total[what] += amount;
  };

  const marker = consumer({
    // A new name starts at the beginning.
    name: `marker-${randomUUID()}`,
    topics: ["missions", "verdicts"],
    async handle(event, { load }) {
      if (event.type === "SpendSettled") count("samples", event.answers.length + event.discards.length);
      if (event.type !== "TaskEnded" || event.status !== "done") return;
      const turn = Turn.parse(await load(event.output));
      count("steps", 1);
      if (!isRight(position, turn)) {
        count("wrong", 1);
        firstWrong ??= total.steps;
      }
      position = turn.next;
    },
  });
  const running = await marker.start({ data });
  await running.catchUp();
  await running.close();
  return { ...total, firstWrong, solved: movesLeft(position) === 0, tenths };
}

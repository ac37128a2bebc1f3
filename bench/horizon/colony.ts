// One worker, one loop, and the puzzle's rules. Nothing here knows which legal move is the right one.
import { colony, plan, votingWorker } from "pawl";
import { z } from "zod";
import { Settings } from "./settings.ts";
import { Position, Turn } from "./towers.ts";

/** The wanted chance that no step of the whole run is wrong. */
const SUCCESS = 0.999;

const RULES = `
results:
  mover:
    let:
      move: output.move
      before: task.input.pegs
      after: output.next.pegs
    require:
      - name: top-disk
        check: before[move.from] == after[move.from] + [move.disk]
      - name: onto-larger
        check: size(before[move.to]) == 0 || last(before[move.to]) > move.disk
      - name: lands-on-top
        check: after[move.to] == before[move.to] + [move.disk]
      - name: nothing-else-moves
        check: move.from != move.to && after[3 - move.from - move.to] == before[3 - move.from - move.to]
      - name: one-step
        check: output.next.step == task.input.step + 1
`;

export function towers({ steps, errorRate, k, rules }: Settings, sample: (position: Position) => string) {
  const mover = votingWorker({
    name: "mover",
    input: Position,
    output: Turn,
    sample,
    k: k ?? { errorRate, steps, success: SUCCESS },
    // Where samples split evenly, a vote takes k² of them on average.
    maxSamples: 2_000,
  });
  const solve = plan({
    name: "solve",
    input: z.object({ settings: Settings, opening: Position }),
    steps: ({ opening }, p) =>
      p.loop({ max: steps, state: opening, onMax: "break" }, (position) => p.run(mover, position).next),
  });
  return { colony: colony({ name: "towers", plans: [solve], policy: rules ? RULES : {} }), k: mover.votes };
}

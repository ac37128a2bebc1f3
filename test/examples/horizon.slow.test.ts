import { openTest } from "pawl/testing";
import { expect, it } from "vitest";
import { towers } from "../../bench/horizon/colony.ts";
import { isRight } from "../../bench/horizon/score.ts";
import { simulatedModel } from "../../bench/horizon/simulated-model.ts";
import { opening, play } from "../../bench/horizon/towers.ts";
import { tempFolder } from "../support/cli.ts";
import { startScript } from "./programs.ts";

const SETTINGS = { disks: 3, steps: 1, seed: 1, errorRate: 0.01, hardErrorRate: 0.01, k: 1, rules: true };
const horizon = (...args) => startScript("bench/horizon/main.ts", ["--data", tempFolder(), ...args]).ended;

it("solves eight disks with no wrong step, though a tenth of the samples are wrong and the process is killed", async () => {
  const { stdout, stderr, code } = await horizon("--disks", "8", "--error-rate", "0.1", "--kill-at", "10,40");
  expect(stdout, stderr).toContain("255 steps, 0 wrong. The puzzle is solved.");
  expect(stdout).toMatch(/Killed [12] times/);
  const figure = (pattern) => Number(pattern.exec(stdout)[1]);
  expect(figure(/([\d.]+) samples a step/)).toBeGreaterThan(figure(/k = (\d+)/));
  expect(code).toBe(0);
}, 180_000);

it("reports wrong steps when samples share their mistakes", async () => {
  const correlated = ["--error-rate", "0.1", "--hard-error-rate", "1"];
  const { stdout, code } = await horizon("--disks", "6", "--kill-at", "", ...correlated);
  expect(stdout).toMatch(/63 steps, [1-9]\d* wrong, the first at step \d+\. The puzzle is not solved/);
  expect(code).toBe(1);
}, 180_000);

it.each([0.01, 0.5])(
  "the simulated model is wrong once in a hundred, with a rate of %s on hard steps",
  (hardErrorRate) => {
    const model = simulatedModel({ ...SETTINGS, hardErrorRate });
    const positions = Array.from({ length: 20_000 }, (_, step) => ({ ...opening(3), step }));
    const wrong = positions.filter((position) => !isRight(position, JSON.parse(model(position))));
    expect(wrong.length).toBeGreaterThan(150);
    expect(wrong.length).toBeLessThan(250);
  },
);

const position = { step: 1, pegs: [[3, 2], [], [1]] };
const right = play(position, { disk: 2, from: 0, to: 1 });

async function gate(turn) {
  const runtime = await openTest(towers(SETTINGS, () => JSON.stringify(turn)).colony);
  const result = await (await runtime.start({ settings: SETTINGS, opening: position })).result();
  await runtime.close();
  return result;
}

it("the gate has no oracle: it passes a legal move that is wrong", async () => {
  const back = play(position, { disk: 1, from: 2, to: 0 });
  expect([isRight(position, right), isRight(position, back)]).toEqual([true, false]);
  expect((await gate(back)).output).toEqual(back.next);
});

it.each([
  ["top-disk", play(position, { disk: 3, from: 0, to: 1 })],
  ["onto-larger", play(position, { disk: 2, from: 0, to: 2 })],
  ["lands-on-top", { ...right, next: { step: 2, pegs: [[3], [], [1]] } }],
  ["nothing-else-moves", { ...right, next: { step: 2, pegs: [[3], [2], []] } }],
  ["one-step", { ...right, next: { ...right.next, step: 3 } }],
])("the gate refuses a turn that breaks %s", async (rule, turn) => {
  expect(await gate(turn)).toMatchObject({ status: "failed", reason: expect.stringContaining(rule) });
});

import { expect, test } from "vitest";
import { chooseLead, expectedSamples, voteError, votingSuccess } from "../../../schemas/definitions/voting.ts";

test("an error rate of 0.0022 with k = 3 finishes 1,048,575 steps with 0.9888, at 3.013 samples a step", () => {
  expect(votingSuccess(0.0022, 3, 1_048_575)).toBeCloseTo(0.9888, 4);
  expect(expectedSamples(0.0022, 3)).toBeCloseTo(3.013, 3);
});

test.each([0, 0.1, 0.3, 0.5, 0.7, 1])(
  "the formulas agree with following every vote, at an error rate of %d",
  (rate) => {
    const k = 3;
    let open = new Map([[0, 1]]);
    let [wrong, samples] = [0, 0];
    for (let round = 0; round < 500; round++) {
      const next = new Map<number, number>();
      for (const [lead, chance] of open) {
        samples += chance;
        if (lead + 1 < k) next.set(lead + 1, (next.get(lead + 1) ?? 0) + chance * (1 - rate));
        if (lead - 1 > -k) next.set(lead - 1, (next.get(lead - 1) ?? 0) + chance * rate);
        else wrong += chance * rate;
      }
      open = next;
    }
    expect(voteError(rate, k)).toBeCloseTo(wrong, 9);
    expect(expectedSamples(rate, k)).toBeCloseTo(samples, 9);
    expect(expectedSamples(rate, k, 0.2)).toBeCloseTo(samples / 0.8, 9);
  },
);

test("k is the smallest lead that reaches the target, and there is none for a worker no better than a coin", () => {
  expect(chooseLead(0.0022, 1_048_575, 0.95)).toBe(3);
  expect(chooseLead(0.0022, 1_048_575, 0.99)).toBe(4);
  expect(chooseLead(0, 1_048_575, 0.99)).toBe(1);
  expect(chooseLead(0.5, 10, 0.9)).toBeUndefined();
});

import { describe, expect, test } from "vitest";
import { chancesOf } from "../../../reports/reliability/chances.ts";
import { type Flow, type FlowStep, repeat, sequence } from "../../../reports/reliability/flow.ts";
import { modelOf, type ReliabilityModel } from "../../../reports/reliability/model.ts";
import { rate } from "../../../reports/reliability/rate.ts";
import { designsOf } from "../../../reports/simulate/designs.ts";
import { estimate } from "../../../reports/simulate/monte-carlo.ts";
import { simulate } from "../../../reports/simulate/simulation.ts";

const sample = (flow: Flow, given: Partial<ReliabilityModel> = {}, runs = 20_000, seed = 1) =>
  estimate(flow, modelOf(given).model, { runs, seed, maxVisits: 1e7 });
const design = (name: string, steps: number, reliability: number, lead = 1) =>
  designsOf({ steps, reliability, attempts: 3, lead }, modelOf().model).get(name) as Flow;
const step = (error: number, changes: Partial<FlowStep> = {}): FlowStep => ({
  kind: "step",
  error,
  failure: { first: 0, retry: 0 },
  attempts: 1,
  gate: null,
  lead: 1,
  cost: { own: 1, perEarlierStep: 0 },
  ...changes,
});
const perfect = { catches: 1, wronglyRefuses: 0, cost: 0 };
const fallible = { catches: 0.8, wronglyRefuses: 0.1, cost: 0 };

test.each([
  [0.99, 10, 0.904, 19.4, 0.13, 0],
  [0.99, 20, 0.818, 68.5, 0.32, 0],
  [0.97, 10, 0.737, 19.4, 0.38, 0],
  [0.95, 10, 0.599, 19.4, 0.62, 0],
  [0.9, 10, 0.349, 19.4, 1.22, 0],
  [0.9, 20, 0.122, 68.5, 2.6, 0.024],
])("a chain at %d over %d steps meets its reference point", (reliability, steps, success, cost, debt, cascades) => {
  const found = sample(design("ungated chain", steps, reliability), {}, 100_000);
  expect(found.exact).toBeCloseTo(success, 3);
  expect(found.success).toBeCloseTo(success, 2);
  expect(found.cost).toBeCloseTo(cost, 1);
  expect(Math.abs(found.debt - debt)).toBeLessThan(0.025);
  expect(Math.abs(found.cascades - cascades)).toBeLessThan(0.002);
});

describe("a flow's chance is the same worked by hand, computed and sampled", () => {
  const stops = step(0.2, { gate: perfect });
  const join = (needed: number, branch: Flow): Flow => ({ kind: "join", needed, branches: [branch, branch, branch] });
  const ways = [
    { share: 0.25, flow: step(0.4) },
    { share: 0.75, flow: sequence() },
  ];
  test.each<[string, Flow, Partial<ReliabilityModel>, number]>([
    ["retries with no gate", step(0.2, { attempts: 3 }), {}, 0.8],
    ["retries behind a perfect gate", step(0.2, { attempts: 3, gate: perfect }), {}, 1 - 0.2 ** 3],
    ["retries behind a fallible gate", step(0.2, { attempts: 2, gate: fallible }), {}, 0.72 * (1 + 0.08 + 0.16)],
    ["retries that do worse", step(0, { attempts: 3, failure: { first: 0.2, retry: 0.9 } }), {}, 1 - 0.2 * 0.81],
    ["a join of all", join(3, stops), {}, 0.8 ** 3],
    ["a join of any", join(1, stops), {}, 1 - 0.2 ** 3],
    ["a join of any that cannot tell right from wrong", join(1, step(0.2)), {}, 0.8],
    ["a quorum", join(2, stops), {}, 0.8 ** 3 + 3 * 0.8 ** 2 * 0.2],
    ["a vote", step(0.2, { lead: 2 }), {}, 16 / 17],
    ["voters that always share their error", step(0.2, { lead: 9 }), { sharedErrors: 1 }, 0.8],
    ["retries that share half their errors", step(0.2, { attempts: 9, gate: perfect }), { sharedErrors: 0.5 }, 0.9],
    ["a misreading", repeat(3, step(0)), { misreading: 0.2, poison: 0.5 }, 0.8 + 0.2 * 0.5 ** 3],
    ["a branch", { kind: "either", ways }, {}, 0.9],
    ["a part that may fail", { kind: "optional", body: step(0.5, { gate: fallible }) }, {}, 1 - 0.5 * 0.2],
    ["a final check", { kind: "completion", body: step(0.2), gate: fallible, cost: 0 }, {}, 0.8 * 0.9],
    ["a loop of two steps", repeat(2, sequence(step(0.1), stops)), {}, (0.9 * 0.8) ** 2],
  ])("%s", (_title, flow, given, expected) => {
    expect(chancesOf(flow, modelOf(given).model).right).toBeCloseTo(expected, 6);
    expect(Math.abs(sample(flow, given).success - expected)).toBeLessThan(0.012);
  });
});

test("a million voted steps succeed as the formula says, unless the voters share a few errors", () => {
  const voted = design("ungated chain", 1_048_575, 0.9978, 3);
  expect(sample(voted).success).toBeCloseTo(0.9888, 2);
  expect(sample(voted, { sharedErrors: 0.01 }, 1_000).success).toBe(0);
});

test("every retry and every sample of a vote is paid for", () => {
  expect(sample(repeat(10, step(0.5, { attempts: 50, gate: { ...perfect, cost: 0.5 } }))).cost).toBeCloseTo(30, 0);
  expect(sample(step(0.0022, { lead: 3 })).cost).toBeCloseTo(3.013, 3);
});

test("debt degrades later steps, and only debt past the threshold cascades", () => {
  const chain = repeat(20, step(0.1));
  const plain = { patchable: 1, patchDebt: 1, debtGrowth: 0, degradation: 0, cascadeDebt: 99 };
  expect(sample(chain, plain)).toMatchObject({ debt: expect.closeTo(2, 1), cascades: 0 });
  expect(sample(chain, { ...plain, degradation: 0.5 }).debt).toBeGreaterThan(3);
  const twoOrMore = 1 - 0.9 ** 20 - 20 * 0.1 * 0.9 ** 19;
  expect(sample(chain, { ...plain, cascadeDebt: 0.5 }).cascades).toBeCloseTo(twoOrMore, 1);
});

test("one seed gives one result, and another gives another", () => {
  const chain = design("gated chain", 10, 0.9);
  expect(sample(chain, {}, 500, 7)).toEqual(sample(chain, {}, 500, 7));
  expect(sample(chain, {}, 500, 7)).not.toEqual(sample(chain, {}, 500, 8));
});

test("a long job makes fewer runs, and says so", () => {
  const { runs } = estimate(design("gated chain", 10_000, 0.999), modelOf().model, {
    runs: 1e6,
    seed: 1,
    maxVisits: 1e4,
  });
  expect(runs).toBeLessThan(1_000);
});

test("gates buy reliability with tokens, and one worker is the unit of cost", () => {
  const job = { steps: 10, reliability: 0.95, attempts: 3, lead: 1 };
  const { designs, success } = simulate({ job, ...modelOf(), runs: 2_000, seed: 1 });
  const [alone, ungated, gated, ...patterns] = designs;
  expect(patterns.map(({ name }) => name)).toEqual(["plan and execute", "supervisor", "swarm"]);
  expect(alone.cost).toBeCloseTo(1, 9);
  expect(ungated.success).toBe(success);
  expect(gated.success).toBeGreaterThan(success + 0.3);
  expect(gated.cost).toBeGreaterThan(ungated.cost);
});

test("an interval is Wilson's", () => {
  expect(rate(81, 263)).toMatchObject({ low: expect.closeTo(0.2553, 4), high: expect.closeTo(0.3662, 4) });
  expect(rate(0, 20)).toMatchObject({ low: 0, high: expect.closeTo(0.1611, 4) });
  expect(rate(0, 0).rate).toBeNull();
});

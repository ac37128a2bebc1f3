// The simulator against the real services. The workers and verifiers are simulated, with seeded errors at known rates.
import { expect, test } from "vitest";
import { modelOf } from "../../../reports/reliability/model.ts";
import { rate } from "../../../reports/reliability/rate.ts";
import { estimate } from "../../../reports/simulate/monte-carlo.ts";
import { seededRandom } from "../../../reports/simulate/random.ts";
import { digest } from "../../../schemas/values/digest.ts";
import { planExperiment } from "../../../sdk/runtime/reports/reliability.ts";
import { measureLog } from "../../../sdk/runtime/reports/report.ts";
import { agent, colonyOf, gating, judge, numbers, ran } from "./colonies.ts";

const MISSIONS = 250;

/** The same in whatever order the tasks run. */
function chance(...names) {
  return seededRandom(Number.parseInt(digest(names.join(" "), 12), 16))();
}

/** Its result says whether it is wrong itself, and whether anything that led to it was. */
function erring(name, reliability, attempts) {
  const run = (given, { mission, task, attempt }) => {
    const wrong = chance(mission, task, attempt) >= reliability;
    return { wrong, attempt, spoilt: wrong || [given].flat().some((earlier) => earlier?.spoilt) };
  };
  return agent(name, run, { reliability, attempts });
}

const rates = { catches: 0.7, wronglyRefuses: 0.15 };
const fallible = judge(
  "judge",
  ({ wrong, attempt }, { mission, task }) =>
    chance("judge", mission.id, task.path, attempt) >= (wrong ? rates.catches : rates.wronglyRefuses),
  rates,
);
const [plain, gated, once] = [erring("plain", 0.85, 3), erring("gated", 0.7, 3), erring("once", 0.7, 1)];

test.each([
  ["an ungated chain", (input, p) => p.run(plain, p.run(plain, p.run(plain, input))), []],
  ["a gated chain with retries", (input, p) => p.run(gated, p.run(gated, input)), ["gated"]],
  [
    "a quorum of gated branches",
    (input, p) => p.each([input, input, input], { max: 3, join: { quorum: 2 } }, (item) => p.run(once, item)),
    ["once"],
  ],
])("the prediction for %s lies in the interval of real runs", async (_title, steps, gates) => {
  const made = colonyOf(steps, { policy: gating(...gates), verifiers: [fallible] });
  const runtime = await ran(made);
  const missions = await Promise.all(numbers(MISSIONS).map((index) => runtime.start(index, { id: `m${index}` })));
  const results = await Promise.all(missions.map((mission) => mission.result()));
  const done = results.filter(({ status }) => status === "done");
  const right = rate(done.filter(({ output }) => ![output].flat().some(({ spoilt }) => spoilt)).length, MISSIONS);

  const simulated = estimate(planExperiment(made).plan.flow, modelOf().model, {
    runs: 20_000,
    seed: 1,
    maxVisits: 1e7,
  });
  const [{ observed, predicted }] = (await runtime.report()).plans;
  expect(simulated.success).toBeGreaterThanOrEqual(right.low);
  expect(simulated.success).toBeLessThanOrEqual(right.high);
  expect(observed.count).toBe(done.length);
  for (const prediction of Object.values(predicted)) {
    expect(prediction).toBeGreaterThanOrEqual(observed.low);
    expect(prediction).toBeLessThanOrEqual(observed.high + 1e-9);
  }
});

test("a log replaces the model's defaults where it has enough to go on", async () => {
  // The first step costs 100 tokens, and each later one 100 more for its briefing and 40 for each step before it.
  const step = (place) => {
    const run = (given, { attempt, workaround }) => {
      if (place === 1) workaround("feed", "it was down");
      return { wrong: place === 2 && attempt === 1, given };
    };
    return agent(`w${place}`, run, { tokens: place === 0 ? 100 : 200 + 40 * place });
  };
  const verifiers = [judge("judge", undefined, { vote: { fault: "handoff", cost: { tokens: 70 } } })];
  const made = colonyOf((input, p) => numbers(4).reduce((value, place) => p.run(step(place), value), input), {
    policy: gating("w2"),
    verifiers,
  });
  const measured = async (missions) => measureLog((await ran(made, numbers(missions))).rig.session.host);

  expect((await measured(2)).model).toEqual({});
  const enough = await measured(20);
  const costs = { briefingCost: expect.closeTo(0.25, 9), historyCost: expect.closeTo(0.1, 9), checkCost: 0.25 };
  expect(enough.model).toMatchObject({ ...costs, handoffErrors: 1, sharedErrors: 0, patchable: 1, patchDebt: 1 });
  const { model, sources } = modelOf({ checkCost: 0.25 }, enough.model);
  expect(sources).toMatchObject({ historyCost: "measured", checkCost: "given", cascadeDebt: "calibrated" });
  const { cost } = estimate(planExperiment(made, { measured: enough }).plan.flow, model, {
    runs: 10,
    seed: 1,
    maxVisits: 1e3,
  });
  expect(cost).toBeCloseTo((100 + 240 + 2 * (280 + 70) + 320) / (100 + 240 + 280 + 320), 9);
});

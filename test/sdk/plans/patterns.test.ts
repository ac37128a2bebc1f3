import { plan } from "pawl";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { broken, doer, openPlan, runPlan, target } from "./parts.ts";

describe("plan and execute", () => {
  const adder = () =>
    doer("adder", ({ input, earlier }) => input + (earlier.at(-1) ?? 0), {
      input: z.object({ input: z.int(), earlier: z.array(z.int()) }),
    });
  const stepsOf = (...inputs) => ({ steps: inputs.map((input) => ({ worker: "adder", input })) });

  it("plans once, and runs the steps with the outputs before them", async () => {
    const [planner, workers] = [doer("planner", () => stepsOf(1, 2, 3)), [adder()]];
    const { runtime, output } = await runPlan(
      (goal, p) => p.planAndExecute(goal, { planner, workers }).outputs,
      "add",
      { colony: { workers: [planner] } },
    );
    expect(output).toEqual([1, 3, 6]);
    expect(planner.inputs).toEqual([{ goal: "add", previous: null }]);
    expect((await runtime.records("m")).objective.plan).toMatchObject({
      revisions: 1,
      current: expect.stringContaining("adder"),
    });
  });

  it("verifies the plan before any step of it runs", async () => {
    const told = [];
    const drafts = [{ steps: [{ worker: "shell", input: 1 }] }, stepsOf("one"), stepsOf(1, 2, 3), stepsOf(5)];
    const planner = doer("planner", (_, { lastFailure }) => told.push(lastFailure) && drafts.shift(), { attempts: 4 });
    const workers = [adder()];
    const policy = { results: { planner: { require: [{ name: "short", check: "size(output.steps) < 3" }] } } };
    expect(
      (await runPlan((goal, p) => p.planAndExecute(goal, { planner, workers }).outputs, null, { policy })).output,
    ).toEqual([5]);
    expect(told.slice(1)).toEqual([
      expect.stringContaining("only to adder, not to shell"),
      expect.stringContaining("does not fit"),
      expect.stringContaining("short"),
    ]);
    expect(workers[0].inputs).toHaveLength(1);
  });

  it("revises a plan that goes stale midway, a bounded number of times", async () => {
    const watcher = doer("watcher", ({ next }) => ({ stale: next.input === 2, reason: "prices moved" }));
    const planner = doer("planner", ({ previous }) => (previous ? stepsOf(10) : stepsOf(1, 2, 3)));
    const steps = (maxRevisions) => (goal, p) =>
      p.planAndExecute(goal, { planner, workers: [adder()], watcher, maxRevisions });
    const { output } = await runPlan(steps(1));
    expect(output).toMatchObject({
      outputs: [10],
      previous: { outputs: [1], failure: "the plan is stale: prices moved" },
    });
    expect((await runPlan(steps(0))).reason).toContain("no plan held");
  });
});

it("a supervisor routes, sees failures, and merges; a fallback takes over from a worker that fails", async () => {
  const cheap = doer("cheap", (n) => (n > 1 ? broken("too hard") : "easy"));
  const strong = doer("strong", (n) => (n > 2 ? broken("impossible") : "hard"));
  const supervisor = doer("supervisor", ({ goal, reports }) =>
    reports.length > 0
      ? { orders: [], result: reports.map((report) => report.output ?? report.status) }
      : { orders: goal.map((input) => ({ worker: "cheap", input })) },
  );
  const { output } = await runPlan(
    (goal, p) => p.supervise(goal, { supervisor, workers: [{ worker: cheap, fallback: strong }] }),
    [1, 2, 3],
  );
  expect(output).toEqual(["easy", "hard", "failed"]);
});

describe("a swarm", () => {
  function swarm(route, maxHandoffs) {
    const workers = ["triage", "billing", "legal"].map((name) =>
      doer(name, (seen, context) => ({ next: route(name, context), value: [...seen, name] }), { attempts: 2 }),
    );
    const handoffs = { triage: ["billing"], billing: ["triage", "legal"] };
    return runPlan((_, p) => p.swarm([], { workers, handoffs, maxHandoffs }));
  }

  it("hands off only to declared targets", async () => {
    const route = (name, { lastFailure }) =>
      ({ triage: lastFailure ? "billing" : "legal", billing: "legal", legal: null })[name];
    const { runtime, output } = await swarm(route, 2);
    expect(output).toEqual(["triage", "billing", "legal"]);
    expect(await runtime.explain("m")).toContain("work can go only to billing, not to legal");
  });

  it("stops at its handoff budget", async () => {
    expect((await swarm((name) => (name === "triage" ? "billing" : "triage"), 5)).reason).toBe(
      "budget_exhausted: the swarm allows 5 handoffs",
    );
  });
});

describe("completion", () => {
  const objective = { goal: "Book a trip.", constraints: ["Spend under 100."], criteria: ["The total is under 100."] };

  it("fails a mission whose every task passed, if the whole does not, and undoes it", async () => {
    const undone = [];
    const book = target("book", { reversibility: "compensable", compensate: ({ text }) => void undone.push(text) });
    const check = doer("check", ({ output }, { assignment }) => ({
      passed: output.length < 2,
      reason: assignment.objective.criteria[0],
    }));
    const steps = (items, p) => p.each(items, { max: 2, concurrency: 1 }, (text) => p.propose(book, { text }));
    const options = { objective, check, policy: { actions: { book: {} } } };
    expect((await runPlan(steps, ["hotel"], options)).status).toBe("done");
    expect(await runPlan(steps, ["hotel", "flight"], options)).toMatchObject({
      status: "failed",
      reason: "check_failed: The total is under 100.",
    });
    expect(undone).toEqual(["flight", "hotel"]);
  });

  it("needs a check that is independent", async () => {
    const work = doer("work", () => null, { model: "big" });
    const draw = (more) => () =>
      plan({ name: "trip", input: z.any(), objective, steps: (_, p) => p.run(work, null), ...more });
    expect(draw({})).toThrow("needs a check");
    expect(draw({ check: work })).toThrow("nobody judges their own work");
    expect(draw({ check: doer("twin", () => null, { model: "big" }) })).toThrow("allowSameModel");
    const runtime = await openPlan((_, p) => p.run(work, null));
    await expect(runtime.start(null, { objective })).rejects.toThrow("the plan has no check");
  });

  it("tells each attempt the objective in force, with its version and the rubric's", async () => {
    const told = [];
    const work = doer("work", (_, { assignment }) => void told.push(assignment), {
      goal: "Find a hotel.",
      done: "It has a price.",
      budget: { tokens: 50 },
    });
    const steps = (_, p) => {
      p.run(work, 1);
      p.sleep("1h");
      p.run(work, 2);
    };
    const runtime = await openPlan(steps, { objective: { ...objective, criteria: [] } });
    await runtime.start(null, { id: "m" });
    await runtime.revise("m", { goal: "Book a cheaper trip." }, { by: "ann" });
    await runtime.advance("1h");
    const rubric = (await runtime.status()).policy;
    expect(told).toMatchObject([
      {
        objective: { constraints: ["Spend under 100."] },
        goal: "Find a hotel.",
        done: "It has a price.",
        budget: { task: { tokens: 50 } },
        versions: { objective: 1, rubric },
      },
      { objective: { goal: "Book a cheaper trip." }, versions: { objective: 2, rubric } },
    ]);
    expect((await runtime.records("m")).objective.versions).toMatchObject([{ version: 1 }, { version: 2, by: "ann" }]);
  });
});

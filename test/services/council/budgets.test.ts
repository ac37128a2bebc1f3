import { fact, Refused } from "pawl";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { broken, doer, openPlan, runPlan, target } from "../../sdk/plans/parts.ts";

describe("budgets", () => {
  it("reserves before spending, so parallel attempts cannot overshoot together", async () => {
    let calls = 0;
    const think = doer("think", (_, { spend }) => spend("big", { tokens: 400 }, () => new Promise(() => calls++)), {
      attempts: 3,
    });
    const { reason } = await runPlan((list, p) => p.each(list, { max: 3 }, (item) => p.run(think, item)), [1, 2, 3], {
      budget: { tokens: 1_000 },
    });
    expect(reason).toContain(
      "budget_exhausted: the mission allows 1000 tokens; 800 is used or reserved, 400 was asked",
    );
    expect(calls).toBeLessThanOrEqual(2);
    expect(think.inputs).toHaveLength(3);
  });

  it("charges what was really used, and keeps the reservation of a call that a crash cut off", async () => {
    const think = doer("think", (_, { spend, lastFailure }) =>
      spend("big", { tokens: 400, costMicros: 90 }, (meter) =>
        !lastFailure?.startsWith("the attempt was lost")
          ? new Promise(() => {})
          : meter.charge({ tokens: 25, costMicros: 7 }),
      ),
    );
    const runtime = await openPlan((_, p) => p.run(think, null));
    const mission = await runtime.start(null, { id: "m" });
    await runtime.restart({ crash: true });
    await mission.result();
    const { budget, attempts } = await runtime.records("m");
    expect(budget.used).toEqual({ tokens: 425, costMicros: 97, toolCalls: 0 });
    expect(attempts).toMatchObject([
      { status: "lost", cost: { tokens: 400 } },
      { status: "done", cost: { tokens: 25 } },
    ]);
  });

  it("bounds a task's money and tool calls", async () => {
    const note = target("note");
    const chatty = doer(
      "chatty",
      async (_, { propose }) => {
        for (const text of "abcde") await propose(note, { text });
      },
      { may: [note], budget: { toolCalls: 3 } },
    );
    expect(
      (await runPlan((_, p) => p.run(chatty, null), null, { policy: { actions: { note: {} } } })).reason,
    ).toContain("the task allows 3 toolCalls");
    expect(note.received).toEqual(["a", "b", "c"]);
    const dear = doer("dear", (_, { spend }) => spend("big", { costMicros: 11 }, () => broken("it was called")), {
      budget: { costMicros: 10 },
    });
    expect((await runPlan((_, p) => p.run(dear, null))).reason).toContain("the task allows 10 costMicros");
  });

  it("bounds a mission's time", async () => {
    const runtime = await openPlan((_, p) => p.sleep("2h"));
    const mission = await runtime.start(null, { budget: { timeMs: 3_600_000 } });
    await runtime.advance("1h");
    expect(await mission.result()).toMatchObject({
      status: "failed",
      reason: "budget_exhausted: the mission may take 3600000 ms",
    });
  });

  it("bounds a mission's concurrency", async () => {
    const load = { now: 0, most: 0 };
    const note = target("note");
    const work = doer(
      "work",
      async (text, { propose }) => {
        load.most = Math.max(load.most, ++load.now);
        await propose(note, { text });
        load.now--;
      },
      { may: [note] },
    );
    const options = { budget: { concurrency: 2 }, policy: { actions: { note: {} } } };
    const { status } = await runPlan(
      (list, p) => p.each(list, { max: 9, concurrency: 9 }, (item) => p.run(work, item)),
      [..."abcdefghi"],
      options,
    );
    expect([status, load.most, note.received.length]).toEqual(["done", 2, 9]);
  });

  it("gives free slots to the higher priority first", async () => {
    const hog = {};
    hog.promise = new Promise((resolve) => Object.assign(hog, { resolve }));
    const busy = doer("work", (name) => (name === "first" ? hog.promise : null));
    const queued = await openPlan((name, p) => p.run(busy, name), { rig: { concurrency: 1 } });
    for (const [name, priority] of [
      ["first", 0],
      ["low", -1],
      ["plain", 0],
      ["high", 5],
    ])
      await queued.start(name, { priority });
    hog.resolve(null);
    await queued.advance(1);
    expect(busy.inputs).toEqual(["first", "high", "plain", "low"]);
    await expect(queued.start("x", { priority: 500 })).rejects.toThrow("priority");
  });
});

describe("escalation", () => {
  it("hands the task on with the reason, and repeats none of its effects", async () => {
    const paying = target("pay");
    const run =
      (ending) =>
      async (_, { propose, record, lastFailure }) => {
        await propose(paying, { text: "once" });
        return ending(await record("answer", () => lastFailure ?? "wrong"));
      };
    const cheap = doer("cheap", run(broken), { may: [paying], attempts: 2 });
    const strong = doer(
      "strong",
      run((answer) => answer),
      { may: [paying] },
    );
    const { output } = await runPlan((_, p) => p.run(cheap, null, { escalate: [strong] }), null, {
      policy: { actions: { pay: {} } },
    });
    expect(output).toBe("wrong (the last of 2 failed attempts)");
    expect(paying.received).toEqual(["once"]);
  });

  it("stops at the mission's budget for escalations", async () => {
    const [cheap, strong] = [doer("cheap", () => broken("no")), doer("strong", () => "yes")];
    const steps = (_, p) => [1, 2].map((n) => p.run(cheap, n, { escalate: [strong] }));
    expect((await runPlan(steps, null, { budget: { escalations: 1 } })).reason).toContain(
      "the mission allows 1 escalations",
    );
    expect(strong.inputs).toEqual([1]);
  });
});

it("case 13: a task that repeats one successful call is stopped, on record, and other tasks go on", async () => {
  const ping = target("ping");
  let modelCalls = 0;
  const stuck = doer(
    "stuck",
    async (_, { propose, spend }) => {
      for (let call = 0; call < 1_000; call++) {
        await spend("big", { tokens: 1 }, () => modelCalls++);
        await propose(ping, { text: "status?" }, { key: `fresh-${call}` });
      }
    },
    { may: [ping], attempts: 3 },
  );
  const other = doer("other", () => "fine");
  const steps = (_, p) => p.fork([() => p.run(stuck, null), () => p.run(other, null)], { join: "settled" });
  const { runtime, output } = await runPlan(steps, null, { policy: { actions: { ping: {} }, loops: { repeats: 5 } } });
  expect(output).toMatchObject([
    { status: "failed", reason: expect.stringContaining("loop_detected") },
    { output: "fine" },
  ]);
  expect([ping.received.length, modelCalls]).toEqual([5, 6]);
  expect(await runtime.explain("m")).toContain(
    'loop_detected: the task has called ping 5 times with {"text":"status?"}',
  );
});

describe("breakers", () => {
  const rule = { after: 2, coolDown: "10m" };

  /** Runs a mission for each call, and gives its output. */
  async function calling(worker, policy) {
    const runtime = await openPlan((_, p) => p.run(worker, null), { policy });
    return { runtime, call: async () => (await (await runtime.start(null)).result()).output };
  }

  it("stops calling a target that keeps failing, flags it, and tries once after the cool-down", async () => {
    const service = { up: false, calls: 0 };
    const send = target("send", {
      execute() {
        service.calls++;
        if (!service.up) throw new Refused("503");
      },
    });
    const sender = doer("sender", async (_, { propose }) => (await propose(send, { text: "x" })).code ?? "sent", {
      may: [send],
    });
    const { runtime, call } = await calling(sender, { actions: { send: {} }, breakers: { actions: { send: rule } } });
    expect([await call(), await call(), await call()]).toEqual(["target_refused", "target_refused", "circuit_open"]);
    expect((await runtime.status()).breakers).toMatchObject([{ breaker: "action:send", failures: 2, reason: "503" }]);
    await runtime.advance("10m");
    expect([await call(), await call(), service.calls]).toEqual(["target_refused", "circuit_open", 3]);
    service.up = true;
    await runtime.advance("10m");
    expect([await call(), await call(), (await runtime.status()).breakers]).toEqual(["sent", "sent", []]);
  });

  it("guards tools and models too, and a recorded fix closes one at once", async () => {
    const prices = fact({ name: "prices", input: z.null(), output: z.int(), fetch: () => broken("down") });
    const codeOf = (error) => error.message.split(":")[0];
    const asker = doer(
      "asker",
      async (_, { read, spend }) => [
        await read(prices, null).catch(codeOf),
        await spend("vendor/Big", {}, () => broken("overloaded")).catch(codeOf),
      ],
      { reads: [prices] },
    );
    const { runtime, call } = await calling(asker, { breakers: { facts: { prices: rule }, models: { big: rule } } });
    await call();
    expect([await call(), await call()]).toEqual([
      ["fact_unavailable", "overloaded"],
      ["circuit_open", "circuit_open"],
    ]);
    await runtime.fix("model:big", { note: "The quota was raised." });
    expect(await call()).toEqual(["circuit_open", "overloaded"]);
  });

  it("reports a breaker on something that the colony lacks", async () => {
    await expect(
      calling(
        doer("idle", () => null),
        { breakers: { actions: { sned: rule } } },
      ),
    ).rejects.toThrow("unknown action sned");
  });
});

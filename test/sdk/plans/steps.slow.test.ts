import { accepted, message, plan } from "pawl";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { broken, doer, openPlan, runPlan, target } from "./parts.ts";

const double = () => doer("double", (n) => (n < 0 ? broken("negative") : n * 2));
const said = message({ name: "said", payload: z.object({ text: z.string() }) });

/** A worker whose tasks end only when the test lets them. */
function gated(name) {
  const open = new Map();
  const made = doer(name, (key) => new Promise((resolve) => open.set(key, () => resolve(key))));
  return Object.assign(made, { open });
}

describe("order", () => {
  it("runs steps in sequence, and hands on fields of earlier outputs", async () => {
    const wrap = doer("wrap", (n) => ({ inner: { n } }));
    const twice = double();
    const { output } = await runPlan((n, p) => ({ last: p.run(twice, p.run(wrap, p.run(twice, n)).inner.n), n }), 3);
    expect(output).toEqual({ last: 12, n: 3 });
  });

  it("starts a step with `after` once the steps that it names or reads have ended", async () => {
    const work = gated("work");
    const runtime = await openPlan((_, p) => {
      const a = p.run(work, "a");
      const b = p.run(work, "b", { after: [] });
      p.run(work, "c", { after: [a] });
      p.run(work, [b], { after: [] });
      p.run(work, "e");
    });
    await runtime.start(null);
    expect(work.inputs).toEqual(["a", "b"]);
    work.open.get("a")();
    await runtime.advance(1);
    expect(work.inputs).toEqual(["a", "b", "c"]);
    work.open.get("b")();
    await runtime.advance(1);
    expect(work.inputs).toEqual(["a", "b", "c", ["b"]]);
  });

  it("takes one branch, and fails on a value that has no case", async () => {
    const twice = double();
    const steps = (input, p) =>
      p.match(input.kind, {
        a: () => p.run(twice, 1),
        b: () =>
          p.when(
            input.flag,
            () => "yes",
            () => "no",
          ),
      });
    expect((await runPlan(steps, { kind: "a" })).output).toBe(2);
    expect((await runPlan(steps, { kind: "b", flag: false })).output).toBe("no");
    expect(await runPlan(steps, { kind: "b" })).toMatchObject({
      status: "failed",
      reason: expect.stringContaining("no case for null"),
    });
    expect(twice.inputs).toEqual([1]);
  });

  it("fails a step whose action is refused, unless told to continue", async () => {
    const note = target("note");
    const steps = (onRefusal) => (_, p) => p.propose(note, { text: "hi" }, { onRefusal });
    expect((await runPlan(steps("fail"))).reason).toContain("no_policy");
    expect((await runPlan(steps("continue"))).output).toMatchObject({ status: "refused", code: "no_policy" });
    expect((await runPlan(steps("fail"), null, { policy: { actions: { note: {} } } })).output).toEqual({
      status: "applied",
      receipt: 1,
    });
  });
});

describe("fan-out", () => {
  const fan = (join, items) => {
    const twice = double();
    return runPlan((list, p) => p.each(list, { max: 5, join }, (item) => p.run(twice, item)), items);
  };

  it("joins all, any or a quorum, in the order of the items", async () => {
    expect((await fan("all", [1, 2, 3])).output).toEqual([2, 4, 6]);
    expect((await fan("all", [])).output).toEqual([]);
    expect((await fan("any", [-1, 2])).output).toBe(4);
    expect((await fan({ quorum: 2 }, [1, -2, 3])).output).toEqual([2, 6]);
    expect((await fan("settled", [1, -2])).output).toEqual([
      { status: "done", output: 2 },
      { status: "failed", reason: "each[1]/double: negative" },
    ]);
  });

  it("fails once the join cannot be met, or there are too many items", async () => {
    expect((await fan("all", [1, -2])).reason).toBe("each[1]/double: negative");
    expect((await fan({ quorum: 2 }, [1, -2, -3])).reason).toContain("2 of 3 had to succeed");
    expect((await fan("any", [])).reason).toContain("1 of 0 had to succeed");
    expect((await fan("all", [1, 2, 3, 4, 5, 6])).reason).toBe("each: it has 6 items, and its max is 5");
    expect((await fan("all", "text")).reason).toContain("it needs a list");
  });

  it("gives each branch of a fork its own output", async () => {
    const twice = double();
    const steps = (_, p) => {
      const [first, second] = p.fork([() => p.run(twice, 1), () => p.run(twice, 2)]);
      return { first, second };
    };
    expect((await runPlan(steps)).output).toEqual({ first: 2, second: 4 });
  });

  it("keeps to its concurrency", async () => {
    const work = gated("work");
    const runtime = await openPlan((list, p) => p.each(list, { max: 9, concurrency: 2 }, (item) => p.run(work, item)));
    await runtime.start([1, 2, 3, 4]);
    work.open.get(2)();
    await runtime.advance(1);
    expect(work.inputs).toEqual([1, 2, 3]);
  });

  it("cancels the branches that lose, and refuses what they left waiting for a person", async () => {
    const pay = target("pay");
    const runtime = await openPlan(
      (_, p) => {
        p.fork([() => p.propose(pay, { text: "late" }), () => p.sleep("5s")], { join: "any" });
        p.wait(said);
      },
      { policy: { actions: { pay: { approval: {} } } } },
    );
    const mission = await runtime.start(null);
    expect(await runtime.approvals()).toHaveLength(1);
    await runtime.advance("5s");
    expect(await runtime.approvals()).toEqual([]);
    expect((await mission.result({ until: "waiting" })).refusals).toMatchObject([{ code: "task_ended" }]);
    expect(pay.received).toEqual([]);
  });

  it("fans out over a list that is too large for an event", async () => {
    const items = Array.from({ length: 120 }, (_, n) => ({ n, text: "x".repeat(300) }));
    const pick = doer("pick", ({ n, text }) => n + text.length);
    const { output } = await runPlan(
      (list, p) => p.each(list, { max: 200, concurrency: 200 }, (item) => p.run(pick, item)),
      items,
    );
    expect(output).toEqual(items.map(({ n }) => n + 300));
  });
});

describe("loops and time", () => {
  it("carries state from round to round, and fails at its bound", async () => {
    const step = doer("step", (n) => ({ n: n + 1, enough: n + 1 >= 4 }));
    const counting = (options) => (_, p) =>
      p.loop({ state: 0, ...options }, (n) => {
        const next = p.run(step, n);
        p.when(next.enough, () => p.break(next.n));
        return next.n;
      });
    expect((await runPlan(counting({ max: 9 }))).output).toBe(4);
    expect((await runPlan(counting({ max: 3 }))).reason).toBe("loop: it did not break within 3 rounds");
    expect((await runPlan(counting({ max: 3, onMax: "break" }))).output).toBe(3);
  });

  it("goes on through a loop that has no task in it", async () => {
    expect(
      (await runPlan((_, p) => p.loop({ max: 500, state: "kept", onMax: "break" }, (state) => state))).output,
    ).toBe("kept");
  });

  it("sleeps across a crash", async () => {
    const wake = doer("wake", () => "awake");
    const runtime = await openPlan((_, p) => {
      p.sleep("2d");
      return p.run(wake, null);
    });
    const mission = await runtime.start(null);
    await runtime.restart({ crash: true, downFor: "1d" });
    await runtime.advance("23h");
    expect(wake.inputs).toEqual([]);
    await runtime.advance("1h");
    expect((await mission.result()).output).toBe("awake");
  });

  it.each([
    ["skip", ["12:00", "12:05", "12:20", "12:25"]],
    ["run", ["12:00", "12:05", "12:10", "12:15", "12:20", "12:25"]],
  ])("ticks on the period, and with late: %s deals with an outage", async (late, expected) => {
    const tick = doer("tick", (at) => (at.includes("12:05") ? broken("bad tick") : null));
    const span = { from: "2026-01-05T07:00:00-05:00", until: "2026-01-05T12:30:00Z", late, onFailure: "continue" };
    const runtime = await openPlan((_, p) => p.every("5m", span, (at) => p.run(tick, at)));
    const mission = await runtime.start(null);
    await runtime.advance("6m");
    await runtime.restart({ crash: true, downFor: "16m" });
    await runtime.advance("10m");
    expect((await mission.result()).status).toBe("done");
    expect(tick.inputs.map((at) => at.slice(11, 16))).toEqual(expected);
  });

  it("refuses a time with no offset", async () => {
    expect((await runPlan((at, p) => p.sleep({ until: at }), "2026-01-05T13:00:00")).reason).toContain(
      "it needs a time such as",
    );
  });

  it("waits until pending effects have settled", async () => {
    const place = target("place", { execute: () => accepted("order-1") });
    const close = doer("close", () => "closed");
    const steps = (_, p) => {
      p.propose(place, { text: "buy" }, { wait: false });
      p.settled({ timeout: "1h" });
      return p.run(close, null);
    };
    const options = { policy: { actions: { place: {} } } };
    const { runtime, waiting } = await runPlan(steps, null, options);
    expect([waiting, close.inputs]).toMatchObject([[{ on: "target" }], []]);
    await runtime.settle("order-1", { status: "applied" });
    expect((await runtime.result("m")).output).toBe("closed");

    const late = await runPlan(steps, null, options);
    await late.runtime.advance("1h");
    await late.runtime.settle("order-1", { status: "applied" });
    expect((await late.runtime.result("m")).reason).toContain("effects were still open");
  });
});

describe("messages", () => {
  const chat = (echo) => (first, p) =>
    p.loop({ max: 9, state: first }, (heard) => {
      p.run(echo, heard, { thread: "customer" });
      return p.wait(said, { timeout: "3d", onTimeout: "break" });
    });

  it("keeps an early message, drops a repeated one, and shows a thread its turns", async () => {
    const threads = [];
    const echo = doer(
      "echo",
      ({ text }, { assignment }) => threads.push(assignment.thread.map(({ input }) => input.text)) && text,
    );
    const { runtime, waiting } = await runPlan(chat(echo), { text: "one" });
    expect(waiting).toMatchObject([{ on: "message", id: "said" }]);
    await runtime.pause();
    for (const text of ["two", "three", "two"]) await runtime.send("m", said, { text }, { id: text });
    await runtime.restart({ crash: true });
    await runtime.resume();
    await runtime.advance("3d");
    expect((await runtime.result("m")).output).toEqual({ text: "three" });
    expect(threads).toEqual([[], ["one"], ["one", "two"]]);
  });

  it("refuses a message that is malformed, unknown, changed or too late", async () => {
    const { runtime } = await runPlan(chat(doer("echo", () => null)), { text: "one" });
    await runtime.send("m", said, { text: "two" }, { id: "2" });
    await expect(runtime.send("m", said, { text: "other" }, { id: "2" })).rejects.toThrow("id_taken");
    await expect(runtime.send("m", said, { text: 7 })).rejects.toThrow("invalid_input");
    await expect(runtime.send("m", "said", { text: 7 })).rejects.toThrow("invalid_input");
    await expect(runtime.send("m", "shout", {})).rejects.toThrow("unknown_message");
    await runtime.cancel("m");
    await expect(runtime.send("m", said, { text: "late" })).rejects.toThrow("not_running");
  });
});

describe("drawing", () => {
  const draw = (steps) => () => plan({ name: "bad", input: z.any(), steps });
  const work = doer("work", () => null);

  it("names the plan and the mistake", () => {
    expect(draw((_, p) => p.break())).toThrow('plan("bad"): break breaks, but is not directly in a loop');
    expect(draw((n, p) => p.run(work, n + 1))).toThrow("compute in a worker");
    expect(draw((_, p) => p.sleep("soon"))).toThrow("is no duration");
    expect(draw((list, p) => p.each(list, {}, () => null))).toThrow("the step each: max");
    expect(draw(async () => null)).toThrow("async");
    const wide = { max: 100, concurrency: 100 };
    expect(draw((list, p) => p.each(list, wide, (row) => p.each(row, wide, (item) => p.run(work, item))))).toThrow(
      "10000 tasks at once",
    );
  });

  it("refuses a value that leaks out of its block", () => {
    const leaking = (flag, p) => {
      const inner = [];
      p.when(flag, () => {
        inner.push(p.run(work, null));
      });
      return inner;
    };
    expect(draw(leaking)).toThrow("return the value from that block");
  });
});

it("case 10: a large shared context is stored once, however many steps add to it", async () => {
  const noise = (seed, length) =>
    Array.from({ length: length / 8 }, (_, n) =>
      (((seed + n) * 2654435761) % 2 ** 32).toString(16).padStart(8, "0"),
    ).join("");
  const add = doer("add", ({ context, notes }) => {
    const note = noise(1e6 + notes.length * 1e4, notes.length === 50 ? 3_000_000 : 5_000);
    return { context, notes: [...notes, note] };
  });
  const context = noise(0, 800_000);
  const { runtime, output } = await runPlan(
    (state, p) => p.loop({ max: 100, state, onMax: "break" }, (held) => p.run(add, held)),
    { context, notes: [] },
  );
  expect(output.context).toBe(context);
  expect(
    output.notes
      .map((note) => note.length)
      .toSorted((a, b) => b - a)
      .slice(0, 2),
  ).toEqual([3_000_000, 5_000]);
  expect(output.notes).toHaveLength(100);
  const stored = (topic) =>
    Buffer.concat(runtime.world.storage.records(topic, 0).map(({ body }) => body)).toString("latin1");
  const log = ["artifacts", "commands", "proposals", "missions", "verdicts"].map(stored).join("");
  expect(log.split(context.slice(400_000, 400_100))).toHaveLength(2);
  expect(log.length).toBeLessThan(8_000_000);
});

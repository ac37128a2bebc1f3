// Random async programs are stopped at a random point. Whatever one attempt saw, every later attempt must see too.
import fc from "fast-check";
import { action, colony, fact, type WorkerContext, worker } from "pawl";
import { expect, test } from "vitest";
import { z } from "zod";
import { testRuntimeOf } from "../../../sdk/testing/runtime.ts";
import { TestProcess } from "../../../sdk/testing/test-process.ts";
import { kill } from "../../../sdk/testing/world.ts";

type Program =
  | { kind: "record" | "throw" | "delegate" | "read" | "propose"; name: string }
  | { kind: "nest" | "loop"; body: Program }
  | { kind: "sequence" | "all" | "allSettled" | "race" | "any"; parts: Program[] };

const { program: programs } = fc.letrec<{ program: Program }>((tie) => ({
  program: fc.oneof(
    { maxDepth: 3 },
    fc.record({
      kind: fc.constantFrom("record", "record", "record", "throw", "delegate", "read", "propose"),
      name: fc.constantFrom("a", "b"),
    }),
    fc.record({ kind: fc.constantFrom("nest", "loop"), body: tie("program") }),
    {
      weight: 4,
      arbitrary: fc.record({
        kind: fc.constantFrom("sequence", "sequence", "all", "all", "allSettled", "race", "any"),
        parts: fc.array(tie("program"), { minLength: 2, maxLength: 3 }),
      }),
    },
  ),
}));

interface Case {
  program: Program;
  /** How many rounds of the event loop each slow call takes. They are used in turn, so each attempt gets others. */
  delays: number[];
  stop: "throw" | "kill";
  stopAfter: number;
  /** It has had so many answers that its code stays in memory while it waits for a child. */
  long: boolean;
}

/** Gives what each attempt was told, by the place in the program, up to the last moment that it did something lasting. */
async function observe({ program, delays, stop, stopAfter, long }: Case) {
  let draws = 0;
  async function slowly<T>(value: T): Promise<T> {
    for (let left = delays[draws++ % delays.length] ?? 0; left > 0; left--) await new Promise(setImmediate);
    return value;
  }
  const paid: string[] = [];
  const pay = action({
    name: "pay",
    input: z.string(),
    reversibility: "irreversible",
    idempotent: { forMs: 86_400_000 },
    execute: (place, { key }) => slowly(paid.push(`${place} ${key}`) && place),
  });
  const echo = fact({ name: "echo", input: z.string(), output: z.string(), fetch: (place) => slowly(place) });
  const child = worker({ name: "child", input: z.string(), run: (place) => slowly(place) });

  const attempts: string[][] = [];
  const strangers: string[] = [];
  let stopped = false;

  async function run(context: WorkerContext): Promise<unknown> {
    const seen: string[] = [];
    attempts.push(seen);
    const { promise: stopping, reject } = withResolvers();

    async function evaluate(node: Program, place: string, nested: boolean): Promise<unknown> {
      const value = await step(node, place, nested);
      if ("name" in node && value !== place) strangers.push(`${place} was given ${JSON.stringify(value)}`);
      if (nested) return value;
      seen.push(`${place} = ${JSON.stringify(value)}`);
      if (!stopped && seen.length > stopAfter) {
        stopped = true;
        if (stop === "throw") reject(new Error("stopped"));
        else setImmediate(() => void rig.restart({ crash: true }));
      }
      return value;
    }

    async function step(node: Program, place: string, nested: boolean): Promise<unknown> {
      if ("name" in node) {
        if (node.kind === "read") return context.read(echo, place);
        if (node.kind === "throw") return context.record(node.name, () => slowly(0).then(() => Promise.reject(place)));
        if (node.kind === "record" || nested) return context.record(node.name, () => slowly(place));
        const answer = await (node.kind === "propose"
          ? context.propose(pay, place, { key: place })
          : context.delegate(node.name, child, place));
        return "receipt" in answer ? answer.receipt : "output" in answer ? answer.output : answer;
      }
      if ("body" in node) {
        if (node.kind === "nest") return context.record("outer", () => evaluate(node.body, `${place}.n`, true));
        return [await evaluate(node.body, `${place}.0`, nested), await evaluate(node.body, `${place}.1`, nested)];
      }
      const parts = node.parts.map((part, index) => () => evaluate(part, `${place}.${index}`, nested));
      if (node.kind === "sequence") {
        const values = [];
        for (const part of parts) values.push(await part().catch(() => "threw"));
        return values;
      }
      const running = parts.map((part) => part());
      if (node.kind === "allSettled") return (await Promise.allSettled(running)).map(({ status }) => status);
      return node.kind === "all"
        ? Promise.all(running)
        : node.kind === "any"
          ? Promise.any(running)
          : Promise.race(running);
    }

    for (let count = 0; long && count < 16; count++) await context.read(echo, `before ${count}`);
    return Promise.race([stopping, evaluate(program, "p", false).catch(() => "threw")]);
  }

  const parent = worker({
    name: "parent",
    input: z.null(),
    may: [pay],
    reads: [echo],
    delegates: [child],
    run: (_input, context) => run(context),
  });
  const policy = { actions: { pay: {} } };
  const rig = new TestProcess(colony({ name: "random", workers: [parent], policy }), {});
  const runtime = await testRuntimeOf(rig);
  const result = await (await runtime.start(null)).result();
  await rig.settle();
  await kill(rig.session);
  return { attempts, strangers, paid, result };
}

function withResolvers() {
  let reject: (error: Error) => void = () => {};
  const promise = new Promise<never>((_resolve, onReject) => {
    reject = onReject;
  });
  return { promise, reject };
}

const cases = (stop: Case["stop"], long: fc.Arbitrary<boolean>) =>
  fc.record({
    program: programs,
    delays: fc.array(fc.nat(12), { minLength: 7, maxLength: 13 }),
    stop: fc.constant(stop),
    stopAfter: fc.nat(12),
    long,
  });

const settings = { seed: 13, numRuns: Number(process.env.REPLAY_RUNS ?? 60) };

/** Checks that each attempt is told what the one before was told, and gives how many attempts replayed another. */
async function checkReplays(long: boolean): Promise<number> {
  let replays = 0;
  const property = fc.asyncProperty(cases("throw", fc.constant(long)), async (given) => {
    const { attempts, strangers, result } = await observe(given);
    expect(strangers).toEqual([]);
    expect(result).toMatchObject({ status: "done" });
    for (const [index, later] of attempts.slice(1).entries()) {
      const earlier = attempts[index] ?? [];
      expect(later.slice(0, earlier.length)).toEqual(earlier);
      replays++;
    }
  });
  await fc.assert(property, settings);
  return replays;
}

test("after a failure or a wait, each attempt is told what the one before was told, in the same order", async () => {
  expect(await checkReplays(false)).toBeGreaterThan(settings.numRuns / 2);
});

test("so is each attempt of a long task, which replays only after a failure", async () => {
  expect(await checkReplays(true)).toBeGreaterThan(0);
});

test("after a kill, no branch gets another's value, and no effect is made twice", async () => {
  const property = fc.asyncProperty(cases("kill", fc.boolean()), async (given) => {
    const { strangers, paid, result } = await observe(given);
    expect(strangers).toEqual([]);
    expect(result).toMatchObject({ status: "done" });
    const effects = [...new Set(paid)].map((sent) => sent.split(" ")[0]);
    expect(effects).toEqual([...new Set(effects)]);
  });
  await fc.assert(property, settings);
});

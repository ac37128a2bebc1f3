// While a deploy is under way, the code that sends a message need not be of the release that is published.
import { expect, test } from "vitest";
import { z } from "zod";
import { policyDocuments } from "../../sdk/define/documents.ts";
import { action, colony, message, plan, worker } from "../../sdk/index.ts";
import { publishRelease } from "../../sdk/runtime/client/publishing.ts";
import { sendMessage } from "../../sdk/runtime/client/steering.ts";
import { runtimeOf } from "../../sdk/runtime/runtime.ts";
import { openClientSession } from "../../sdk/runtime/session.ts";
import { kill } from "../../sdk/testing/world.ts";
import { openRig } from "../support/rig.ts";
import { CENTS, check, go, heldIn } from "./shop.ts";

const quote = message({ name: "quote", payload: z.object({ amount: z.number() }) });

/** Two releases of a desk that pays what a message says. */
function desk(steps = (p, refund) => p.propose(refund, { amount: p.wait(quote).amount })) {
  const paid = [];
  function releaseOf(definition) {
    const refund = action({
      name: "refund",
      input: z.object({ amount: z.number() }),
      reversibility: "irreversible",
      execute: ({ amount }) => paid.push(amount),
      ...definition,
    });
    const plans = [plan({ name: "desk", input: z.object({}), steps: (_, p) => steps(p, refund) })];
    return colony({ name: "shop", plans, policy: { actions: { refund: {} } } });
  }
  return { paid, dollars: releaseOf({}), cents: releaseOf(CENTS) };
}

async function waiting(release, { published = release } = {}) {
  const runtime = await openRig(release);
  const mission = await runtime.start({}, { id: "m" });
  await runtime.advance(0);
  await runtime.restart({ colony: published });
  const sendFrom = (sender, amount) =>
    runtime.rig.drive(runtimeOf(sender, () => runtime.rig.session).send("m", quote, { amount }));
  return { runtime, mission, sendFrom };
}

test("new code's 12,000 cents are not paid as dollars by the old release that is still published", async () => {
  const { paid, dollars, cents } = desk();
  const { runtime, mission, sendFrom } = await waiting(dollars);
  await sendFrom(cents, 12_000);
  expect([await heldIn(runtime), paid]).toMatchObject([[{ reason: expect.stringContaining("later release") }], []]);
  await runtime.restart({ colony: cents });
  await runtime.release("m");
  expect([(await mission.result()).status, paid]).toEqual(["done", [12_000]]);
});

test("old code's 120 dollars are converted, though the new release is published", async () => {
  const { paid, dollars, cents } = desk();
  const { mission, sendFrom } = await waiting(dollars, { published: cents });
  await sendFrom(dollars, 120);
  expect([(await mission.result()).status, paid]).toEqual(["done", [12_000]]);
});

test("a message of the mission's own release holds nothing, though an older one is published", async () => {
  const { paid, dollars, cents } = desk();
  const { runtime, mission, sendFrom } = await waiting(cents, { published: dollars });
  await sendFrom(cents, 12_000);
  await runtime.restart({ colony: cents });
  expect([(await mission.result()).status, paid]).toEqual(["done", [12_000]]);
});

test("a message with no sender is of the published release; if that is older, a person can let the mission go on", async () => {
  const { paid, dollars, cents } = desk();
  const { runtime, mission } = await waiting(cents, { published: dollars });
  await runtime.rig.drive(sendMessage(runtime.rig.session.client, "m", "quote", { amount: 12_000 }, {}));
  await runtime.restart({ colony: cents });
  const reason = expect.stringContaining(
    "began at version 2, it was since given a value for version 1, and the release has version 2",
  );
  expect([await heldIn(runtime), paid]).toMatchObject([[{ reason }], []]);
  await runtime.release("m");
  expect([(await mission.result()).status, paid]).toEqual(["done", [12_000]]);
});

test("a message with no sender is of a release that was published while no council was up", async () => {
  const { paid, dollars, cents } = desk();
  const { runtime } = await waiting(dollars);
  const { rig, world } = runtime;
  await kill(rig.session);
  await rig.drive(
    (async () => {
      const { client, lifetime } = await openClientSession(await world.connect("guest"));
      client.replyTimeoutMs = 0;
      await publishRelease(client, policyDocuments(cents));
      await sendMessage(client, "m", "quote", { amount: 50 }, {});
      await lifetime.close();
    })(),
  );
  await runtime.restart({ colony: cents, crash: true });
  expect([await heldIn(runtime), paid]).toMatchObject([[{ mission: "m" }], []]);
});

test("of two messages in two units, the older is converted and only the newer waits for a person", async () => {
  const { paid, dollars, cents } = desk((p, refund) => {
    const [first, second] = [p.wait(quote), p.wait(quote)];
    p.propose(refund, { amount: first.amount }, { name: "first" });
    return p.propose(refund, { amount: second.amount }, { name: "second" });
  });
  const { runtime, mission, sendFrom } = await waiting(dollars, { published: cents });
  await sendFrom(dollars, 12);
  await sendFrom(cents, 3_400);
  expect([await heldIn(runtime), paid]).toMatchObject([[{ mission: "m" }], [1_200]]);
  await runtime.release("m");
  expect([(await mission.result()).status, paid]).toEqual(["done", [1_200, 3_400]]);
});

test("an old worker that receives new code's message is held before it proposes", async () => {
  const { paid, dollars, cents } = desk((p, refund) => {
    const run = async (_, { receive, propose }) => propose(refund, await receive(quote));
    return p.run(worker({ name: "clerk", input: z.object({}), may: [refund], receives: [quote], run }), {});
  });
  const { runtime, sendFrom } = await waiting(dollars);
  await sendFrom(cents, 12_000);
  expect([await heldIn(runtime), paid]).toMatchObject([[{ reason: expect.stringContaining("later release") }], []]);
});

test("a person's release covers later messages of that release, and none from old code", async () => {
  const { paid, dollars, cents } = desk((p, refund) => {
    async function run(_, { receive, propose }) {
      for (let quotes = 0; quotes < 3; quotes++) await propose(refund, await receive(quote));
    }
    return p.run(worker({ name: "clerk", input: z.object({}), may: [refund], receives: [quote], run }), {});
  });
  const { runtime, sendFrom } = await waiting(dollars, { published: cents });
  await sendFrom(cents, 100);
  await runtime.advance(0);
  await runtime.release("m");
  await sendFrom(cents, 200);
  expect([await heldIn(runtime), paid]).toEqual([[], [100, 200]]);
  await sendFrom(dollars, 3);
  expect([await heldIn(runtime), paid]).toMatchObject([[{ mission: "m" }], [100, 200]]);
  await runtime.release("m");
  expect([await heldIn(runtime), paid]).toEqual([[], [100, 200, 3]]);
});

const clerk = (refund, more) => worker({ name: "clerk", input: z.object({}), may: [refund], ...more });
const payQuote = (refund) => ({
  receives: [quote],
  run: async (_, { receive, propose }) => propose(refund, await receive(quote)),
});

test.each([
  ["a wait", (p, refund) => p.propose(refund, { amount: p.wait(quote).amount })],
  ["a worker", (p, refund) => p.run(clerk(refund, payQuote(refund)), {})],
  [
    "a delegate",
    (p, refund) => {
      const junior = clerk(refund, { name: "junior", ...payQuote(refund) });
      const run = (_, { delegate }) => delegate("ask", junior, {});
      return p.run(clerk(refund, { delegates: [junior], run }), {});
    },
  ],
])("the check of a rollback foretells the hold that an unread message brings to %s", async (_, takeQuote) => {
  const { paid, dollars, cents } = desk((p, refund) => {
    p.wait(go);
    return takeQuote(p, refund);
  });
  const { runtime, sendFrom } = await waiting(dollars, { published: cents });
  expect(await check(runtime, dollars)).toMatchObject({ ok: true });
  await sendFrom(cents, 12_000);
  expect(await check(runtime, dollars)).toMatchObject({ ok: false });

  await runtime.restart({ colony: dollars });
  await runtime.send("m", go, {});
  expect([await heldIn(runtime), paid]).toMatchObject([[{ reason: expect.stringContaining("later release") }], []]);
});

test("the check of a deploy holds a mission for a message only until that has been sent", async () => {
  const { paid, dollars, cents } = desk((p, refund) => {
    p.wait(go);
    return p.propose(refund, { amount: p.wait(quote).amount });
  });
  const { runtime, mission, sendFrom } = await waiting(dollars);
  const reason = expect.stringMatching(/^if this release sends the message quote: its plan would build/);
  expect((await check(runtime, cents)).findings).toMatchObject([{ kind: "held", reason }]);
  await sendFrom(dollars, 120);
  expect((await check(runtime, cents)).findings).toMatchObject([{ kind: "migrated" }]);

  await runtime.restart({ colony: cents });
  await runtime.send("m", go, {});
  expect([(await mission.result()).status, paid]).toEqual(["done", [12_000]]);
});

// While a deploy is under way, the code that sends a message need not be of the release that is published.
import { expect, test } from "vitest";
import { z } from "zod";
import { action, colony, message, plan } from "../../sdk/index.ts";
import { sendMessage } from "../../sdk/runtime/client/steering.ts";
import { runtimeOf } from "../../sdk/runtime/runtime.ts";
import { openRig } from "../support/rig.ts";
import { CENTS, heldIn } from "./shop.ts";

const quote = message({ name: "quote", payload: z.object({ amount: z.number() }) });

/** Two releases of a desk that pays what a message says. */
function desk() {
  const paid = [];
  function releaseOf(definition) {
    const refund = action({
      name: "refund",
      input: z.object({ amount: z.number() }),
      reversibility: "irreversible",
      execute: ({ amount }) => paid.push(amount),
      ...definition,
    });
    const steps = (_, p) => p.propose(refund, { amount: p.wait(quote).amount });
    const plans = [plan({ name: "desk", input: z.object({}), steps })];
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
  const reason = expect.stringContaining("made for another version");
  expect([await heldIn(runtime), paid]).toMatchObject([[{ reason }], []]);
  await runtime.release("m");
  expect([(await mission.result()).status, paid]).toEqual(["done", [12_000]]);
});

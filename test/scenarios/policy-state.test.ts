// The policy in force is state in the log. Only a changed colony or an operator changes it.
import { expect, test } from "vitest";
import { openRig } from "../support/rig.ts";
import { desk, outcomeOf, target } from "./desk.ts";
import { eventsIn } from "./wiring.ts";

const upTo = (cents) => ({ actions: { pay: { require: [{ name: "small", check: `input.cents <= ${cents}` }] } } });
const release = (cents) => desk(target().action, upTo(cents));
const pays = async (runtime, cents) => (await outcomeOf(runtime, cents)).status === "applied";

test("an operator's policy outlasts a restart and a release with another policy", async () => {
  const runtime = await openRig(release(100), { partitions: 2 });
  await runtime.setPolicy(upTo(10));
  await runtime.restart({ crash: true });
  expect(await pays(runtime, 11)).toBe(false);
  await runtime.restart({ colony: release(200) });
  expect([await pays(runtime, 10), await pays(runtime, 11)]).toEqual([true, false]);
  expect(eventsIn(runtime, "commands", "PublishPolicy")).toHaveLength(2);
});

test("a release that takes the operator's policy over owns it again", async () => {
  const runtime = await openRig(release(100));
  await runtime.setPolicy(upTo(10));
  await runtime.restart({ colony: release(10) });
  await runtime.restart({ colony: release(50) });
  expect(await pays(runtime, 50)).toBe(true);
});

test("a remote client of an earlier release publishes nothing", async () => {
  const runtime = await openRig(release(10), { mode: "shared" });
  await runtime.world.boot(release(100), { services: [] });
  expect(await pays(runtime, 11)).toBe(false);
});

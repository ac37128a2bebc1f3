import { cpSync } from "node:fs";
import { colony, open, plan, worker } from "pawl";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { writeKeys } from "../formats/keys.ts";
import { tempFolder } from "../support/cli.ts";

const Order = z.object({ account: z.string() });
const clerk = worker({ name: "clerk", input: Order, run: async ({ account }) => account });
const once = (name: string) => plan({ name, input: Order, steps: (order, p) => p.run(clerk, order) });
const shop = (name = "shop", plans = [once("pay"), once("bill")]) =>
  colony({ name, plans, policy: {}, scope: "account" });

async function opened(...args: Parameters<typeof open>) {
  const runtime = await open(...args);
  onTestFinished(runtime.close);
  return runtime;
}

test("an id is refused under another plan, and joined under a new version of its own plan", async () => {
  const data = tempFolder();
  const first = await opened(shop(), { data });
  await (await first.start({ account: "A" }, { id: "1" })).result();
  await first.close();

  const edited = plan({ name: "pay", input: Order, steps: (order, p) => [p.run(clerk, order)] });
  const second = await opened(colony({ name: "shop", plans: [edited, once("bill")], policy: {} }), { data });
  await expect(second.start({ account: "A" }, { id: "1", plan: "bill" })).rejects.toThrow(
    "id_taken: mission 1 was already started with the plan pay",
  );
  expect(await (await second.start({ account: "A" }, { id: "1" })).result()).toMatchObject({ output: "A" });
});

test.each([
  ["another plan", { account: "A" }, "bill"],
  ["another scope", { account: "B" }, "pay"],
])("of two starts of one id at once, the one with %s is refused", async (_what, input, plan) => {
  const runtime = await opened(shop(), { data: tempFolder() });
  const starts = [runtime.start({ account: "A" }, { id: "1" }), runtime.start(input, { id: "1", plan })];
  expect(await Promise.allSettled(starts)).toMatchObject([
    { status: "fulfilled" },
    { reason: { message: expect.stringContaining("id_taken") } },
  ]);
});

test("a log is refused to another colony, and still opens for its own", async () => {
  const data = tempFolder();
  await (await opened(shop(), { data })).close();
  await expect(open(shop("bank"), { data })).rejects.toThrow("is the log of the colony shop, so bank cannot use it");
  const again = await opened(shop(), { data });
  expect(await (await again.start({ account: "A" })).result()).toMatchObject({ status: "done" });
});

test("a log that does not name its colony is refused to one with other parts", async () => {
  const data = tempFolder();
  writeKeys(data);
  cpSync(new URL("../formats/v1/data", import.meta.url), data, { recursive: true });
  await expect(open(shop(), { data })).rejects.toThrow("is the log of the colony with the workers");
});

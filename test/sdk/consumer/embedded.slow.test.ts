import { spawnSync } from "node:child_process";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { consumer } from "pawl";
import { expect, onTestFinished, test, vi } from "vitest";
import { openEmbeddedLog } from "../../../infra/log/embedded/log.ts";
import { tempFolder } from "../../support/cli.ts";
import { openShop, shipments } from "./shop.ts";

async function shopWith(...orders: string[]) {
  const data = tempFolder();
  const shop = await openShop({ data, logLevel: "silent" });
  await shop.shipAll(...orders);
  return { data, ...shop };
}

test("it gets history and then what happens, and after a restart goes on from where it was", async () => {
  const { data, shipAll } = await shopWith("a", "b");
  const first = await shipments({ data });
  await shipAll("c");
  await vi.waitFor(() => expect(first.orders()).toEqual(["a", "b", "c"]), 30_000);
  await first.close();
  await shipAll("d");
  expect(await (await shipments({ data })).caughtUp()).toEqual(["d"]);

  const other = await shipments({ data }, { name: "other" });
  await other.catchUp();
  expect(other.seen.slice(0, 3)).toEqual(first.seen);
  expect(new Set(other.seen.map(({ id }) => id)).size).toBe(4);
});

test("its position outlives the caches, and needs no key", async () => {
  const { data, shipAll, runtime } = await shopWith("a");
  const first = await shipments({ data });
  await first.catchUp();
  await first.close();
  await shipAll("b");
  await runtime.close();
  for (const folder of ["cache", "keys"]) rmSync(join(data, folder), { recursive: true });
  expect(await (await shipments({ data })).caughtUp()).toEqual(["b"]);
});

test("once its position is deleted, it starts over whatever its cache holds", async () => {
  const { data } = await shopWith("a", "b");
  const first = await shipments({ data });
  await first.catchUp();
  await first.close();
  rmSync(join(data, "consumers"), { recursive: true });
  expect(await (await shipments({ data })).caughtUp()).toEqual(["a", "b"]);
});

test.each(["end", "time"])(
  "from the %s counts only the first time, so nothing is missed while it is down",
  async (kind) => {
    const { data, shipAll } = await shopWith("before");
    const from = async () => {
      const time = new Date(Date.now() + 1);
      await vi.waitUntil(() => Date.now() > time.getTime(), { interval: 1 });
      return kind === "end" ? "end" : time;
    };
    await (await shipments({ data }, { from: await from() })).close();
    await shipAll("while down");
    expect(await (await shipments({ data }, { from: await from() })).caughtUp()).toEqual(["while down"]);
  },
);

test("a consumer that began at the end skips nothing when its saved position is lost", async () => {
  const { data, shipAll } = await shopWith("before");
  const first = await shipments({ data }, { from: "end" });
  await first.catchUp();
  await first.close();
  rmSync(join(data, "consumers"), { recursive: true });
  await shipAll("while down");
  expect(await (await shipments({ data }, { from: "end" })).caughtUp()).toEqual(["while down"]);
});

test("a handler that throws gets the same event again, and nothing overtakes it", async () => {
  const { data } = await shopWith("a", "b", "c");
  const tried = [];
  const flaky = await shipments({ data }, {}, (order) => {
    if (tried.push(order) <= 3 && order === "b") throw new Error("down");
  });
  expect(await flaky.caughtUp()).toEqual(["a", "b", "c"]);
  expect(tried).toEqual(["a", "b", "b", "b", "c"]);
});

test("closing waits for the event at hand, and keeps one that was failing for the next run", async () => {
  const { data } = await shopWith("a", "b", "c");
  let release: () => void;
  const slow = await shipments({ data }, {}, () => new Promise((resolve) => (release = resolve)));
  await vi.waitUntil(() => release, 30_000);
  const closing = slow.close();
  release();
  await closing;
  expect(slow.orders()).toEqual(["a"]);

  const failing = vi.fn(() => Promise.reject(new Error("down")));
  const stuck = await shipments({ data }, {}, failing);
  await vi.waitUntil(() => failing.mock.calls.length > 0, 30_000);
  await stuck.close();
  expect(await (await shipments({ data })).caughtUp()).toEqual(["b", "c"]);
});

test("after SIGKILL, the event that was being handled comes again with the same id", async () => {
  const { data } = await shopWith("a", "fatal", "c");
  const program = fileURLToPath(new URL("programs/dying.mjs", import.meta.url));
  const options = { encoding: "utf8", timeout: 100_000 } as const;
  const { signal, stdout } = spawnSync(process.execPath, [program, data], options);
  expect(signal).toBe("SIGKILL");
  const again = await shipments({ data });
  expect((await again.caughtUp()).slice(-2)).toEqual(["fatal", "c"]);
  expect(again.seen.at(-2).id).toBe(stdout.trim().split("\n").at(-1));
}, 120_000);

test("a repeated record and an altered one are not delivered, and a cause comes before what it caused", async () => {
  const { data, runtime } = await shopWith("a");
  await runtime.close();
  const log = await openEmbeddedLog(data, "owner");
  for (const record of await log.read("commands", 0, 0)) {
    await log.append("commands", 0, { seal: record.seal, body: Buffer.from(record.body).fill(1, 4, 5) });
    await log.append("commands", 0, record);
  }
  await log.close();
  const story = ["StartMission", "Proposed", "ProposalApproved", "EffectApplied"];
  const types = [];
  const handle = (event) => story.includes(event.type) && event.kind !== "result" && types.push(event.type);
  const topics = ["effects", "verdicts", "proposals", "missions", "commands"];
  await (await shipments({ data }, { topics, handle })).catchUp();
  expect(types).toEqual(story);
});

test("a large value is loaded whole", async () => {
  const { data, runtime } = await shopWith();
  const input = { order: "a", note: "long ".repeat(20_000) };
  await runtime.start(input);
  const inputs = [];
  const handle = async (event, { load }) => event.type === "StartMission" && inputs.push(await load(event.input));
  await (await shipments({ data }, { topics: ["commands"], handle })).catchUp();
  expect(inputs).toEqual([input]);
});

test("one that falls far behind a live log still gets every event once, in order", async () => {
  const { data, shipAll } = await shopWith();
  const log = await openEmbeddedLog(data, "guest");
  onTestFinished(() => log.close());
  let release: () => void;
  const held = new Promise((resolve) => (release = resolve));
  const slow = await shipments({ data }, { topics: ["effects", "verdicts"] }, () => held);
  await slow.catchUp();
  const orders = [];
  while ((await log.end("verdicts", 0)) < 1_100) await shipAll(String(orders.push(String(orders.length + 1))));
  release();
  expect(await slow.caughtUp()).toEqual(orders);
}, 180_000);

test("a second copy, a damaged position and a bad definition are each refused by name", async () => {
  const { data } = await shopWith();
  const first = await shipments({ data });
  await expect(shipments({ data })).rejects.toThrow(/Another process .* is running on .*shipments/);
  await first.close();
  const [logId] = readdirSync(join(data, "consumers"));
  const file = join(data, "consumers", logId, "shipments", "0.json");
  writeFileSync(file, "[{");
  await expect(shipments({ data })).rejects.toThrow("0.json: the consumer's position cannot be read");
  writeFileSync(file, '[{"topic":"effects","offset":99,"since":0}]');
  await expect(shipments({ data })).rejects.toThrow("effects[0] offset 98, which is gone");
  expect(() => consumer({ name: "x", topics: ["effect"], handle() {} })).toThrow('consumer("x"): topics.0');
  expect(() => consumer({ name: "x", topics: ["effects"], from: new Date("soon"), handle() {} })).toThrow("from: must");
});

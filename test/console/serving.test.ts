import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";
import { memoryStores } from "../../infra/shell/store.ts";
import { systemClock } from "../../infra/time/clock.ts";
import { jobRoutes } from "../../services/gateway/console/job.ts";
import { ConsoleMemory } from "../../services/gateway/console/memory.ts";
import { consolePages } from "../../services/gateway/console/pages.ts";
import { eventually, requester } from "../services/gateway/world.ts";
import { openShop } from "./shop.ts";

const BUILT = new URL("../../dist/browser/console/", import.meta.url);

test("every module that the browser imports is served, and is not sent again while it is unchanged", async () => {
  const pages = consolePages({ base: "", hasOwnSignIn: true });
  const { imports } = JSON.parse(/importmap">(.*?)</.exec(await (await pages.request("/")).text())[1]);
  const wanted = new Set<string>();
  for (const file of readdirSync(BUILT, { recursive: true }).filter((name) => name.endsWith(".js")))
    for (const [, name] of readFileSync(new URL(file, BUILT), "utf8").matchAll(/^(?:im|ex)port .* from "(.+)";$/gm))
      wanted.add(posix.join("/", imports[name] ?? posix.join("console/app", posix.dirname(file), name)));
  expect(wanted).toContain("/console/libraries/hooks.js");
  for (const path of wanted) {
    const { status, headers } = await pages.request(path);
    expect([path, status, headers.get("content-type")]).toEqual([path, 200, "text/javascript; charset=utf-8"]);
    expect((await pages.request(path, { headers: { "if-none-match": headers.get("etag") } })).status).toBe(304);
  }
});

test.each([
  "/console/app/..%2Fcli%2Fmain.js",
  "/console/app/%2e%2e/%2e%2e/package.json",
  "/console/styles/..%2Fpages.ts",
  "/console/libraries/package.json",
  "/console/app/nothing.js",
])("%s is not served", async (path) => {
  expect((await consolePages({ base: "", hasOwnSignIn: true }).request(path)).status).toBe(404);
});

test("the console's own routes need a token that may read, and only an operator starts a job", async () => {
  const shop = await openShop();
  const statuses = async (caller) => {
    const gets = ["overview", "missions/nobody/progress", "policies/none", "audit", "report"];
    const answers = gets.map((path) => caller.get(`/v1/console/${path}`));
    answers.push(caller.post("/v1/console/stored", { reference: [] }), caller.post("/v1/console/report"));
    return (await Promise.all(answers)).map(({ status }) => status);
  };
  expect(await statuses(requester(shop.url, "wrong"))).toEqual(Array(7).fill(401));
  expect(await statuses(shop.as("bank", "target"))).toEqual(Array(7).fill(403));
  expect(await statuses(shop.as("vic", "viewer"))).toEqual([200, 404, 404, 200, 200, 400, 403]);
});

test("a job runs once however often it is asked for, and a failure leaves no older result standing", async () => {
  const runs = [];
  const work = (onProgress) => new Promise((resolve, reject) => runs.push({ onProgress, resolve, reject }));
  const hub = { clock: systemClock, signal: new AbortController().signal };
  const memory = new ConsoleMemory({ openStore: memoryStores() });
  const [state, start] = jobRoutes("audit", hub, memory, work).map((route) => route.handle);
  start();
  start();
  expect(runs).toHaveLength(1);
  runs[0].onProgress(1, 4);
  expect(state()).toEqual({ running: { share: 0.25 }, last: null, failure: null });
  runs[0].resolve("intact");
  await eventually(() => expect(state()).toMatchObject({ running: null, last: { result: "intact" } }));
  start();
  runs[1].reject(new Error("the disk is gone"));
  await eventually(() => expect(state()).toEqual({ running: null, last: null, failure: "the disk is gone" }));
});

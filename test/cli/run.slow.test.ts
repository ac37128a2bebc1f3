import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pawl } from "../support/cli.ts";
import { openShop, SHOP } from "./shop.ts";

test("each row gets one line in the file's order, and the same command again repeats nothing", async () => {
  const shop = openShop(["big,5000,", "small,10,", "none,0,"]);
  const first = await shop.run("--json");
  expect(first.code).toBe(0);
  expect(first.lines).toMatchObject([
    { id: "big", status: "waiting", output: null, effects: [], waiting: [{ on: "person" }] },
    { id: "small", status: "done", output: "applied", effects: [{ action: "pay", receipt: { cents: 10 } }] },
    { id: "none", status: "done", output: "refused", effects: [], refusals: [{ code: "rule_failed" }] },
  ]);
  expect(first.stderr).toContain("3 missions: 2 done, 1 waiting. 1 effect refused.");
  const second = await shop.run("--json");
  expect(second.stdout).toBe(first.stdout);
  expect(second.stderr).toContain("already has 3 of 3");
  expect(shop.paid()).toEqual([10]);
});

test("an id that an earlier file used for other content stops the run before any row starts", async () => {
  const shop = openShop(["1,10,"], { "tuesday.csv": "id,cents\n2,20\n1,30\n" });
  await shop.run();
  const tuesday = await shop.pawl("run", SHOP, "--input", "tuesday.csv", "--json");
  expect(tuesday).toMatchObject({ code: 2, stdout: "" });
  expect(tuesday.stderr).toContain("tuesday.csv, line 3: id_taken: mission 1 was already started with other input");
  expect((await shop.pawl("status", "--json")).lines[0].missions).toMatchObject({ done: 1, running: 0, waiting: 0 });
  expect(shop.paid()).toEqual([10]);
});

test("a bad row is named by its line, and no log is made", async () => {
  const shop = openShop(["1,10,", "2,ten,"]);
  const { code, stderr } = await shop.run();
  expect(code).toBe(2);
  expect(stderr).toMatch(/rows\.csv, line 3.*cents/);
  expect(existsSync(join(shop.cwd, ".pawl/log.db"))).toBe(false);
});

test("a failed mission exits with 1, and the others still run", async () => {
  const shop = openShop(["1,10,broken pen", "2,20,"]);
  const { code, stdout } = await shop.run();
  expect(code).toBe(1);
  expect(stdout).toMatch(/^1 {2}failed .*broken pen/m);
  expect(shop.paid()).toEqual([20]);
});

test("a failed effect is counted and exits with 1, though its mission is done, and again on a rerun", async () => {
  const shop = openShop(["1,10,declined", "2,0,", "3,20,"]);
  for (const { code, stderr } of [await shop.run(), await shop.run()]) {
    expect(stderr).toContain("3 missions: 3 done. 1 effect refused. 1 effect failed.");
    expect(code).toBe(1);
  }
});

test("an id that another plan used stops the run", async () => {
  const shop = openShop(["1,10,"]);
  await shop.run();
  const { code, stderr } = await shop.run("--plan", "haggle");
  expect(stderr).toContain("line 2: id_taken: mission 1 was already started with the plan once");
  expect(code).toBe(2);
});

test("--plan types the rows by that plan, from standard input, and ignored columns are named", async () => {
  const shop = openShop([]);
  const args = ["run", SHOP, "--input", "-", "--plan", "twice", "--json"];
  const { lines, stderr } = await pawl(args, { cwd: shop.cwd, stdin: "first;second;colour\r\n1;2;red\r\n1;2;red\r\n" });
  expect(lines.map(({ output }) => output)).toEqual(Array(2).fill(["applied", "applied"]));
  expect(stderr).toMatch(/ignored.*colour/);
  expect(shop.paid()).toEqual([1, 1, 2, 2]);
});

test("missions that wait do not fill the window, so the rows behind them run", async () => {
  const waiting = Array.from({ length: 600 }, (_, index) => `w${index},${2_000 + index},`);
  const shop = openShop([...waiting, "last,10,"]);
  const { lines } = await shop.run("--json");
  expect(lines.map(({ status }) => status)).toEqual([...Array(600).fill("waiting"), "done"]);
  expect(shop.paid()).toEqual([10]);
});

test("SIGINT lets the call under way record its outcome, and the next run goes on", async () => {
  const shop = openShop(["1,10,slow", "2,20,"]);
  const running = shop.start("run", SHOP, "--input", "rows.csv", "--json", "--concurrency", "1");
  await running.printed(/paying slowly/);
  running.child.kill("SIGINT");
  await running.printed(/Stopping/);
  writeFileSync(join(shop.cwd, "release"), "");
  expect(await running.ended).toMatchObject({ code: 130, stdout: "", stderr: expect.stringContaining("Stopped.") });
  // The action has no lookup, so an outcome that was not recorded would be unknown.
  expect((await shop.run("--json")).lines.map(({ status }) => status)).toEqual(["done", "done"]);
  expect(shop.paid()).toEqual([10, 20]);
});

test("a reader that leaves costs no mission and prints no error", async () => {
  const shop = openShop(["1,10,", "2,20,"]);
  const running = shop.start("run", SHOP, "--input", "rows.csv");
  running.child.stdout.destroy();
  expect(await running.ended).toMatchObject({ code: 0, stderr: "2 missions: 2 done.\n" });
  expect(shop.paid()).toEqual([10, 20]);
});

test("text from a row cannot steer the terminal or pose as a line", async () => {
  const hostile = "\x1b[2J\x9b\u202e\nfake  done";
  const rows = [
    { id: "1", cents: 5000, memo: hostile },
    { id: "2", cents: 1, memo: `broken${hostile}` },
  ];
  const shop = openShop([], { "rows.json": JSON.stringify(rows) });
  const run = await shop.pawl("run", SHOP, "--input", "rows.json");
  await shop.pawl("pause", "--action", "pay", "--note", hostile);
  await shop.pawl("run", SHOP);
  const views = [["approvals"], ["approvals", "--json"], ["status"], ["explain", "2"], ["explain", hostile]];
  const shown = await Promise.all(views.map((args) => shop.pawl(...args)));
  for (const { stdout, stderr } of [run, ...shown]) {
    expect(stdout + stderr).toContain("\\u001b[2J");
    expect(stdout + stderr).not.toMatch(/[^\n -~]|^fake/m);
  }
  expect(shown[1]?.lines[0].input.memo).toBe(hostile);
});

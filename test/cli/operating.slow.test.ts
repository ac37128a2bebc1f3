import { expect, test } from "vitest";
import { openShop, SHOP } from "./shop.ts";

const FINANCE = ["--by", "ana", "--role", "finance"];

test("answers given while nothing runs are recorded, and take effect on the next run", async () => {
  const shop = openShop(["a,2000,", "b,3000,", "c,4000,", "d,5000,"], {
    "less.json": '\ufeff{ "cents": 400, "memo": "" }\r\n',
  });
  await shop.run();
  const { lines: waiting } = await shop.pawl("approvals", "--json");
  const idOf = (mission: string) => waiting.find((approval) => approval.mission === mission).id;
  expect(waiting).toHaveLength(4);
  expect(waiting[0]).toMatchObject({ mission: "a", action: "pay", input: { cents: 2000 }, role: "finance" });

  const answers = await Promise.all([
    shop.pawl("approve", idOf("a"), ...FINANCE),
    shop.pawl("reject", idOf("b"), ...FINANCE, "--note", "Too much."),
    shop.pawl("change", idOf("c"), "@less.json", ...FINANCE),
    shop.pawl("cancel", "d"),
  ]);
  for (const { stdout } of answers) expect(stdout).toMatch(/^Recorded: .* takes effect on the next run\.\n$/);
  expect((await shop.pawl("approvals", "--json")).stdout).toBe("");
  expect(shop.paid()).toEqual([]);

  const resumed = await shop.pawl("run", SHOP, "--json");
  expect(resumed.code).toBe(0);
  expect(resumed.lines.map(({ status }) => status)).toEqual(["done", "done", "done", "cancelled"]);
  expect(resumed.lines[1].refusals[0].reason).toBe("ana rejected it: Too much.");
  expect(resumed.lines[2].refusals).toMatchObject([{ code: "changed" }]);
  expect(shop.paid()).toEqual([400, 2000]);
  expect((await shop.pawl("explain", "a")).stdout).toMatch(/approved by ana.*intent recorded.*mission done/s);
});

test("a recorded command that the council then turns away is reported by that run", async () => {
  const shop = openShop(["a,2000,"]);
  await shop.run();
  for (const _ of [1, 2]) await shop.pawl("cancel", "a");
  expect((await shop.run()).stderr).toContain("Turned away: 1 input.");
  expect(shop.paid()).toEqual([]);
});

test("a running colony answers at once, refuses a second owner, and stops on SIGTERM", async () => {
  const shop = openShop(["a,2000,"]);
  const [id] = (await shop.run("--json", "--by", "bob")).lines.map(({ waiting }) => waiting[0].id);
  const server = shop.start("serve", "all", SHOP);
  await server.printed(/^Serving/);
  const [second, noRole, own] = await Promise.all([
    shop.pawl("serve", "all", SHOP),
    shop.pawl("approve", id),
    shop.pawl("approve", id, "--by", "bob", "--role", "finance"),
  ]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining(`pid ${server.child.pid}`) });
  expect(noRole).toMatchObject({ code: 2, stderr: expect.stringContaining("lacks the role finance") });
  expect(own).toMatchObject({ code: 2, stderr: expect.stringContaining("self_approval") });

  const approved = await shop.pawl("approve", id, ...FINANCE, "--json");
  expect(approved.lines).toEqual([{ command: `approve ${id}`, status: "done" }]);
  await expect.poll(shop.paid, { timeout: 30_000 }).toEqual([2000]);
  expect((await server.kill("SIGTERM")).code).toBe(0);
});

test("an unknown effect holds its lock until it is resolved, and an accepted one waits to be settled", async () => {
  const shop = openShop(["later,20,later", "doubt,10,lost", "behind,10,"]);
  const { lines } = await shop.run("--json", "--concurrency", "1");
  expect(lines.map(({ waiting }) => waiting[0].on)).toEqual(["target", "unknown", "lock"]);
  const { id } = lines[1].waiting[0];
  const [status, story, noNote] = await Promise.all([
    shop.pawl("status"),
    shop.pawl("explain", id, "--json"),
    shop.pawl("resolve", id, "applied"),
    shop.pawl("settle", "reference-20", "failed"),
  ]);
  expect(status.stdout).toContain(`10  held by ${id}  1 queued`);
  expect(story.lines[0]).toMatchObject({ topic: "missions", event: { type: "MissionStarted", mission: "doubt" } });
  expect(noNote).toMatchObject({ code: 2, stderr: expect.stringContaining("how you know") });

  await shop.pawl("resolve", id, "applied", "--note", "It is on the statement.", "--receipt", '{"line":7}');
  expect((await shop.run("--json")).lines).toMatchObject([
    { status: "done", output: "failed" },
    { status: "done", effects: [{ receipt: { line: 7 } }] },
    { status: "done", output: "applied" },
  ]);
  expect(shop.paid()).toEqual([10, 10, 20]);
});

test("a paused action holds new missions until it is resumed", async () => {
  const shop = openShop(["a,10,"], { "none.json": "[]" });
  await shop.pawl("run", SHOP, "--input", "none.json");
  const [misspelt] = await Promise.all([shop.pawl("pause", "--action", "pai"), shop.pawl("pause", "--action", "pay")]);
  expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringContaining("The colony has: pay") });
  expect((await shop.run("--json")).lines).toMatchObject([{ status: "waiting", waiting: [{ on: "pause" }] }]);
  expect(shop.paid()).toEqual([]);
  await shop.pawl("resume", "--action", "pay");
  await shop.run();
  expect(shop.paid()).toEqual([10]);
});

test("a policy is checked without a log, and published to a colony that is running", async () => {
  const files = { "open.yaml": "actions:\n  pay: {}\n", "typo.yaml": "actions:\n  pay:\n    lokc: input.cents\n" };
  const shop = openShop([], files);
  const [typo, open] = await Promise.all(
    ["typo.yaml", "open.yaml"].map((file) => shop.pawl("policy", "check", SHOP, "--policy", file, "--json")),
  );
  expect(typo).toMatchObject({ code: 2, stderr: expect.stringContaining("typo.yaml:3:5: unknown key lokc") });
  const version = open?.lines[0].version;

  await shop.start("serve", "all", SHOP).printed(/^Serving/);
  const published = await shop.pawl("policy", "publish", SHOP, "--policy", "open.yaml");
  expect(published.stdout).toBe(`Done: publish policy ${version}.\n`);
  expect((await shop.pawl("status", "--json")).lines[0].policy).toBe(version);
});

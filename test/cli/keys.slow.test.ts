import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openEmbeddedLog } from "../../infra/log/embedded/log.ts";
import { openShop, SHOP } from "./shop.ts";

test("a key that holds a claim is retired only once its successor has claimed, and old records verify", async () => {
  const shop = openShop(["a,10,"], { "next.csv": "id,cents\nb,20\n" });
  await shop.run();
  const [old] = (await shop.pawl("keys", "rotate", "executor", "--json")).lines[0].stillTrusted;
  const [byName, claimed] = await Promise.all([
    shop.pawl("keys", "retire", "executor"),
    shop.pawl("keys", "retire", "--", old),
  ]);
  expect(byName).toMatchObject({ code: 2, stderr: expect.stringContaining("several keys") });
  expect(claimed).toMatchObject({ code: 2, stderr: expect.stringContaining("holds the claim on effects[0]") });

  await shop.pawl("run", SHOP, "--input", "next.csv");
  expect((await shop.pawl("keys", "retire", "--", old)).code).toBe(0);
  const [list, audit] = await Promise.all([shop.pawl("keys", "list", "--json"), shop.pawl("audit")]);
  expect(list.lines[0].keys.filter(({ name }) => name === "executor")).toMatchObject([
    { id: old, retired: true, held: false },
    { retired: false, held: true },
  ]);
  expect(audit.code).toBe(0);
  expect(shop.paid()).toEqual([10, 20]);
});

test("a person's own key carries its certified roles, and nothing more, until it is retired", async () => {
  const shop = openShop(["a,2000,", "b,3000,"]);
  const [a, b] = (await shop.run("--json")).lines.map(({ waiting }) => waiting[0].id);
  await shop.pawl("keys", "add", "ana@example.com", "--role", "finance", "--out", "ana");
  const asAna = (...args: string[]) => shop.pawl(...args, "--keys", "ana", "--by", "ana@example.com");
  const [approved, ...refused] = await Promise.all([
    asAna("approve", a),
    asAna("cancel", "b", "--role", "operator"),
    shop.pawl("approve", b, "--keys", "ana", "--by", "bob", "--role", "finance"),
    shop.pawl("keys", "add", "mallory", "--keys", "ana"),
  ]);
  expect(approved.code).toBe(0);
  expect(refused.map(({ code, stderr }) => `${code} ${stderr}`)).toEqual([
    expect.stringMatching(/^2 .*lacks the role operator/),
    expect.stringMatching(/^2 .*no trusted key for "operator"/),
    expect.stringMatching(/^2 .*the root key .* is not in/),
  ]);

  await shop.pawl("keys", "retire", "ana@example.com");
  expect((await asAna("approve", b)).code).toBe(2);
  await shop.run();
  expect(shop.paid()).toEqual([2000]);
});

test("keys init gives each service its own private key and never the root's, and is safe to repeat", async () => {
  const shop = openShop([]);
  const init = () => shop.pawl("keys", "init", SHOP, "--out", "out", "--partitions", "2", "--json");
  const first = await init();
  expect(first.lines[0]).toMatchObject({ partitions: 2, rootFingerprint: expect.stringMatching(/^[\da-f]{64}$/) });
  expect((await init()).stdout).toBe(first.stdout);
  expect(readdirSync(join(shop.cwd, ".pawl/keys"))).toEqual([".gitignore", "root.pem"]);
  expect(readdirSync(join(shop.cwd, "out/council"))).toEqual([".gitignore", "council.pem"]);
  expect(statSync(join(shop.cwd, "out/council/council.pem")).mode & 0o077).toBe(0);
});

test("junk at a journal's end halts its service until the root voids it, and a signed record cannot be voided", async () => {
  const shop = openShop(["a,10,"], { "next.csv": "id,cents\nb,20\n" });
  await shop.run();
  const log = await openEmbeddedLog(join(shop.cwd, ".pawl"), "owner");
  const offset = await log.append("effects", 0, { seal: Buffer.alloc(0), body: Buffer.from("junk") });
  await log.close();
  const next = () => shop.pawl("run", SHOP, "--input", "next.csv");
  const advice = `pawl keys void effects 0 ${offset}`;
  expect(await next()).toMatchObject({ code: 1, stderr: expect.stringContaining(advice) });

  const voids = await Promise.all(
    [0, offset + 1, offset].map((at) => shop.pawl("keys", "void", "effects", "0", `${at}`)),
  );
  expect(voids.map(({ code }) => code)).toEqual([2, 2, 0]);
  expect((await next()).code).toBe(0);
  expect(shop.paid()).toEqual([10, 20]);
});

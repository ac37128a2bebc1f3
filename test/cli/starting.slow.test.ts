import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare } from "../../cli/demo/demo.ts";
import { startPayments } from "../../cli/demo/payments.ts";
import { pawl, tempFolder } from "../support/cli.ts";

test("the demo refuses the bad refunds, survives SIGKILL mid-payment, and pays nothing twice", async () => {
  const cwd = tempFolder();
  const { code, stdout, stderr } = await pawl(["demo", "--data", "log"], { cwd, env: { PAWL_DATA: "real" } });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toContain("The worker is scripted");
  expect(stdout.match(/refused .*/g)).toEqual(
    ["per-order", "another customer's", "per-order", "over 30 days"].map((reason) => expect.stringContaining(reason)),
  );
  expect(stdout).toMatch(/killed with SIGKILL.*known by lookup.*4 payments, 0 duplicates, 0 that differ.*Audit clean/s);
  expect(existsSync(join(cwd, "real"))).toBe(false);
  expect((await pawl(["demo", "--data", "log"], { cwd })).code).toBe(2);
});

test("the demo's payment service pays a repeated request again, and its count shows it", async () => {
  const service = await startPayments();
  const body = JSON.stringify({ key: "one", orderId: "A-101", amountCents: 5 });
  for (const _ of [1, 2]) await fetch(`${service.url}/refunds`, { method: "POST", body });
  service.close();
  expect(compare(service.payments, [])).toMatchObject({ paid: 2, paidCents: 10, duplicates: 1, unmatched: 2 });
});

test("init writes a colony that runs at once, keeps a project's own files, and overwrites nothing", async () => {
  const cwd = tempFolder({ ".gitignore": "mine\n" });
  expect((await pawl(["init", "."], { cwd })).code).toBe(0);
  expect(readFileSync(join(cwd, ".gitignore"), "utf8")).toBe("mine\n");
  expect(JSON.parse(readFileSync(join(cwd, "package.json"), "utf8")).dependencies.pawl).toMatch(/^file:/);
  const { lines } = await pawl(["run", "colony.ts", "--input", "tickets.csv", "--json"], { cwd });
  expect(lines.map(({ output }) => output)).toEqual([{ refundedCents: 1800 }, null, { refundedCents: 0 }]);
  expect(readdirSync(join(cwd, "payments"))).toEqual([`${lines[0].effects[0].key}.json`]);
  expect(await pawl(["init", "."], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("already has") });
});

// With `pawl run`, nothing reads a command until the next run. The check must foretell that run all the same.
import { expect, test } from "vitest";
import { pawl, tempFolder } from "../support/cli.ts";

const colonyWith = (definition: string) => `
import { action, colony, message, plan } from "pawl";
import { z } from "zod";

const Amount = z.object({ amount: z.number() });
const quote = message({ name: "quote", payload: Amount });
const pay = action({ name: "pay", input: Amount, reversibility: "irreversible", execute: (input) => input, ${definition} });
const desk = plan({ name: "desk", input: z.object({ payee: z.string() }), steps: (_, p) => p.propose(pay, p.wait(quote)) });
export default colony({ name: "shop", plans: [desk], policy: { actions: { pay: {} } } });
`;

test("a message and a release that are only recorded count in the check", async () => {
  const cwd = tempFolder({
    "dollars.ts": colonyWith(""),
    "cents.ts": colonyWith("version: 2, migrate: { 1: ({ amount }) => ({ amount: amount * 100 }) }"),
    "rows.csv": "id,payee\nm,Ana\n",
  });
  const here = (...args: string[]) => pawl(args, { cwd });
  await here("run", "dollars.ts", "--input", "rows.csv");
  await here("run", "cents.ts");
  expect((await here("deploy", "check", "dollars.ts")).code).toBe(0);

  expect((await here("send", "m", "quote", '{"amount":12000}')).stdout).toMatch(/^Recorded/);
  const rollback = await here("deploy", "check", "dollars.ts");
  expect(rollback).toMatchObject({ code: 1, stdout: expect.stringContaining("that a later release made") });
  expect((await here("run", "cents.ts")).stderr).toContain("A held mission needs");
  expect((await here("deploy", "check", "cents.ts")).code).toBe(1);

  expect((await here("release", "m")).stdout).toMatch(/^Recorded/);
  expect((await here("deploy", "check", "cents.ts")).code).toBe(0);
  const { lines } = await here("run", "cents.ts", "--json");
  expect(lines).toMatchObject([{ status: "done", effects: [{ input: { amount: 12_000 } }] }]);
});

// `pawl policy`, as an operator uses it in an incident.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pawl, tempFolder } from "../support/cli.ts";

test("an override is published, outlasts a run, is compared, rolled back and replaced", async () => {
  const cwd = tempFolder();
  const policy = (...args) => pawl(["policy", ...args], { cwd });
  async function refund(orderId) {
    writeFileSync(join(cwd, "row.json"), JSON.stringify([{ id: orderId, orderId, claimCents: 100, complaint: "" }]));
    return (await pawl(["run", "colony.ts", "--input", "row.json", "--json"], { cwd })).lines[0].output.refundedCents;
  }
  await pawl(["init", "."], { cwd });
  expect(await refund("A")).toBe(100);
  const own = readFileSync(join(cwd, "policy.yaml"), "utf8");
  writeFileSync(join(cwd, "stop.yaml"), own.replace(/( *)require:\n/, "$&$1  - { name: stop, check: 'false' }\n"));
  await policy("publish", "colony.ts", "--policy", "stop.yaml", "--by", "ana");
  await policy("publish", "colony.ts", "--unless-overridden");
  expect(await refund("B")).toBe(0);

  const [history, diff, unknown] = await Promise.all([
    policy("history", "--json"),
    policy("diff", "colony.ts"),
    policy("rollback", "zz"),
  ]);
  expect(history.lines).toMatchObject([
    { source: "colony", inForce: false },
    { source: "operator", by: "ana", inForce: true },
  ]);
  expect(diff.stdout).toMatch(/^From \w+ to colony.ts:\n- actions.refund.require.stop: .*\n$/);
  expect(unknown).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("No version of the policy starts with zz"),
  });

  await policy("rollback");
  expect(await refund("C")).toBe(100);
  await policy("rollback", history.lines[1].version.slice(0, 6));
  await policy("publish", "colony.ts");
  expect(await refund("D")).toBe(100);
});

test("a change that does not fit is refused at once, though nothing is running", async () => {
  const cwd = tempFolder();
  await pawl(["init", "."], { cwd });
  await pawl(["run", "colony.ts", "--input", "tickets.csv"], { cwd });
  const [{ id, input }] = (await pawl(["approvals", "--json"], { cwd })).lines;
  const change = (amountCents) =>
    pawl(["change", id, JSON.stringify({ ...input, amountCents }), "--by", "ben"], { cwd });
  expect(await change(-1)).toMatchObject({ code: 2, stderr: expect.stringContaining("invalid_input: amountCents") });
  expect((await change(1)).code).toBe(0);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pawl, tempFolder } from "../../support/cli.ts";

const COLONY = `
import { colony, plan, verifier, worker } from "pawl";
import { z } from "zod";
const Sum = z.object({ a: z.int(), b: z.int() });
const adder = worker({ name: "adder", input: Sum, reliability: 0.99, run: ({ a, b }) => (a > 2 ? a - b : a + b) });
const check = ({ value, task: { input } }) => ({ approve: value === input.a + input.b });
const requires = { success: 0.95, owner: "the sums team" };
export default colony({
  name: "sums",
  plans: [plan({ name: "sum", input: Sum, requires, steps: (sum, p) => p.run(adder, sum) })],
  verifiers: [verifier({ name: "judge", check })],
  policy: { results: { adder: { verify: { by: ["judge"] } } } },
});`;

test("a chain is simulated with no colony and no log, and its page has four plots and fetches nothing", async () => {
  const cwd = tempFolder();
  const chain = ["simulate", "--steps", "10", "--reliability", "99%", "--runs", "20000"];
  const { code, lines } = await pawl([...chain, "--json", "--html", "out/chain.html"], { cwd });
  expect([code, lines]).toMatchObject([0, [{ success: expect.closeTo(0.904, 2), cost: expect.closeTo(19.4, 1) }]]);
  const page = readFileSync(join(cwd, "out/chain.html"), "utf8");
  expect(page.match(/(?<=aria-label=")[^"]+/g)).toEqual(["Reliability", "Token cost", "Debt", "Cascades"]);
  expect(page).not.toMatch(/https?:|<script|src=|NaN/);
});

test("a plan that passes on its declared rates fails on those of its log, which the report explains", async () => {
  const cwd = tempFolder({ "colony.ts": COLONY, "sums.csv": "a,b\n1,1\n2,1\n3,1\n4,1\n" });
  const declared = await pawl(["check", "colony.ts"], { cwd });
  expect([declared.code, declared.stdout]).toEqual([0, expect.stringMatching(/Plan sum: passes[\s\S]*flowchart TD/)]);

  await pawl(["run", "colony.ts", "--input", "sums.csv"], { cwd });
  const [measured, simulated, report] = await Promise.all([
    pawl(["check", "colony.ts", "--measured", "--json"], { cwd }),
    pawl(["simulate", "colony.ts", "--measured", "--runs", "20000", "--json"], { cwd }),
    pawl(["report", "--html", "report.html"], { cwd }),
  ]);
  expect(measured).toMatchObject({ code: 1, lines: [{ success: 0.5, failures: [{ code: "under_required_rate" }] }] });
  expect(simulated.lines).toMatchObject([{ plan: "sum", exact: 0.5, success: expect.closeTo(0.5, 1) }]);
  expect(report.stdout).toContain("Missions: 2 done, 2 failed");
  expect(readFileSync(join(cwd, "report.html"), "utf8")).toContain("Signs of a bad swarm: repetition, overclaiming.");
});

test.each([
  ["simulate --steps 10", "--reliability"],
  ["simulate --steps 10 --reliability 99", "from 0 to 1"],
  ["simulate --steps 0 --reliability 0.9", "--steps must be from 1"],
  ["simulate --steps 5 --reliability 0.9 --set catches=2", "--set catches must be from 0 to 1"],
  ["simulate --steps 5 --reliability 0.9 --set cheap=1", "one of catches"],
  ["report --where task", "field=value"],
])("pawl %s is refused, saying why", async (line, why) => {
  expect(await pawl(line.split(" "), { cwd: tempFolder() })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(why),
  });
});

// One task's failure is that task's, however it fails.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { colony, worker } from "pawl";
import { openTest } from "pawl/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { pawl, tempFolder } from "../../support/cli.ts";

const COLONY = fileURLToPath(new URL("faults-colony.ts", import.meta.url));

async function run(faults: string[], ...flags: string[]) {
  const cwd = tempFolder({ "rows.csv": ["id,fault", ...faults.map((fault) => `${fault},${fault}`)].join("\n") });
  const { code, stdout } = await pawl(["run", COLONY, "--input", "rows.csv", "--json", ...flags], { cwd });
  const results = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const lines = (file: string) => readFileSync(join(cwd, file), "utf8").trim().split("\n").sort();
  return { code, lines, reasons: Object.fromEntries(results.map(({ id, status, reason }) => [id, reason ?? status])) };
}

test("each kind of stray error fails its own mission, and the one beside it is paid", async () => {
  const expected = {
    none: "done",
    "awaited late": "no price",
    "stray rejection": "no price",
    timer: "from a timer",
    "no prototype": "an object that is no Error was thrown",
    exit: "called process.exit(0)",
    "propose in record": 'propose was called inside record("paid")',
  };
  const { code, lines, reasons } = await run(Object.keys(expected));
  for (const [fault, reason] of Object.entries(expected)) expect(reasons[fault]).toContain(reason);
  expect([code, lines("paid.txt")]).toEqual([1, ["none"]]);
});

test("a synchronous call that outlasts the lease runs once", async () => {
  const { code, lines } = await run(["none", "busy"], "--lease-ms", "200");
  expect([code, lines("runs.txt"), lines("paid.txt")]).toEqual([0, ["ran"], ["busy", "none"]]);
});

test("as a library, Pawl leaves the process's handlers alone", async () => {
  const handlers = () => [
    process.listeners("uncaughtException"),
    process.listeners("unhandledRejection"),
    process.exit,
  ];
  const before = handlers();
  const idle = worker({ name: "idle", input: z.null(), run: () => null });
  const runtime = await openTest(colony({ name: "idle", workers: [idle], policy: {} }));
  await (await runtime.start(null)).result();
  expect(handlers()).toEqual(before);
  await runtime.close();
});

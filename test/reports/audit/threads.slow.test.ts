// An audit that recomputes on other threads finds what one thread finds.
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { z } from "zod";
import { audit } from "../../../reports/audit/audit.ts";
import { colony, open, worker } from "../../../sdk/index.ts";
import { council } from "../../../services/council/decide.ts";
import { orchestrator } from "../../../services/orchestrator/decide.ts";
import { tempFolder } from "../../support/cli.ts";
import { runRefunds } from "./shop.ts";
import { copyOf, entryWith, forge, inFolder, rewrite } from "./tampering.ts";

const Note = z.object({ team: z.string(), text: z.string() });
const echo = worker({ name: "echo", input: Note, output: Note, run: (note) => note });
const cores = [orchestrator, council];
const BUILT = new URL("../../../dist/audit-thread.js", import.meta.url);

async function auditBothWays(data: string, start = () => new Worker(BUILT)) {
  const by = async (survey) =>
    (await inFolder(data, (evidence) => audit(evidence, { cores, threads: true, ...survey }))).report;
  const [here, apart] = [await by({}), await by({ apart: { cores, start, fromRecords: 0 } })];
  expect({ ...apart, problems: apart.problems.toSorted() }).toEqual({ ...here, problems: here.problems.toSorted() });
  return apart;
}

test("on an honest log with two partitions and a large value", async () => {
  const data = tempFolder();
  const runtime = await open(colony({ name: "echo", workers: [echo], scope: "team", policy: {} }), {
    data,
    partitions: 2,
  });
  for (const team of ["a", "b", "c", "d"]) await (await runtime.start({ team, text: team.repeat(20_000) })).result();
  await runtime.close();
  const { ok, decisions } = await auditBothWays(data);
  expect([ok, decisions > 30]).toEqual([true, true]);
});

test("on a forged decision, a dropped record and a record that landed twice", async () => {
  const original = tempFolder();
  await runRefunds({ data: original }, [100, 900, 200]);
  const [forged, dropped, doubled] = [copyOf(original), copyOf(original), copyOf(original)];
  rewrite(doubled, "proposals", (records) => records.splice(2, 0, records[1]));
  const { ok, logId } = await auditBothWays(doubled);
  expect(ok).toBe(true);

  forge(forged, logId, "verdicts", (batches) =>
    Object.assign(entryWith(batches, "ProposalRefused").entry.events.at(-1), { reason: "forged" }),
  );
  expect((await auditBothWays(forged)).problems).toContainEqual(expect.stringContaining("but the core decides"));
  rewrite(dropped, "proposals", (records) => records.splice(2, 1));
  expect((await auditBothWays(dropped)).problems).toEqual([expect.stringContaining("proposals[0] offset 2: ")]);
});

test("a thread that fails is named as the cause, and no record is blamed", async () => {
  const data = tempFolder();
  const runtime = await open(colony({ name: "echo", workers: [echo], policy: {} }), { data });
  await (await runtime.start({ team: "a", text: "a".repeat(20_000) })).result();
  await runtime.close();
  const failing = () => new Worker("throw new Error('no memory')", { eval: true });
  await expect(auditBothWays(data, failing)).rejects.toThrow(/the thread that replays \w+ failed: no memory/);
});

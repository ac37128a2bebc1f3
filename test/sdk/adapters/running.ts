// Runs one action through a real runtime on the embedded log.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Action, colony, open, worker } from "pawl";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { tempFolder } from "../../support/cli.ts";
import { openRig } from "../../support/rig.ts";

function colonyOf(action: Action, rules = {}) {
  const proposer = worker({
    name: "proposer",
    input: z.unknown(),
    may: [action],
    run: (input, { propose }) => propose(action, input),
  });
  return colony({ name: "test", workers: [proposer], policy: { actions: { [action.name]: rules } } });
}

/** On the test clock, which stands still while the action does real I/O. */
export async function onTestClock(action: Action, { rules = {}, patienceMs = 60_000 } = {}) {
  const runtime = await openRig(colonyOf(action, rules), { patienceMs, logLevel: "silent" });
  return { runtime, perform: async (input: unknown) => (await runtime.start(input)).result({ until: "waiting" }) };
}

export async function running(action: Action, rules = {}) {
  const data = tempFolder();
  const runtime = await open(colonyOf(action, rules), { data, logLevel: "silent" });
  onTestFinished(() => runtime.close());
  return {
    runtime,
    perform: async (input: unknown) => (await runtime.start(input)).result({ until: "waiting" }),
    /** Every byte of the log and the caches. */
    stored: () =>
      readdirSync(data, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && !entry.name.endsWith(".lock"))
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
        .join(),
  };
}

export const contextWith = (key: string) => ({ key, mission: "m", scope: "", signal: new AbortController().signal });

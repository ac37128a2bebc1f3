// `pawl/testing` with the lid off, for tests that need the session or the log underneath.
import { expect, onTestFinished } from "vitest";
import type { Colony } from "../../sdk/define/colony.ts";
import { testRuntimeOf } from "../../sdk/testing/runtime.ts";
import { TestProcess, type TestProcessOptions } from "../../sdk/testing/test-process.ts";
import { kill } from "../../sdk/testing/world.ts";

/** Seeded, and takes any call that does not return at once for hung. The test fails unless it ends in a clean audit. */
export async function openRig<Input, Output>(
  colony: Colony<Input, Output>,
  { audit = true, ...options }: TestProcessOptions & { audit?: boolean } = {},
) {
  const rig = new TestProcess(colony, { patienceMs: 0, ...options });
  const runtime = await testRuntimeOf<Input, Output>(rig);
  onTestFinished(async () => {
    const report = audit ? await rig.world.audit() : undefined;
    await kill(rig.session);
    if (report) expect(report).toMatchObject({ ok: true, problems: [] });
  });
  return Object.assign(runtime, { rig, world: rig.world });
}

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { describeOwnKafka } from "../support/kafka.ts";
import { runChaos } from "./chaos.ts";

describeOwnKafka("two copies of each service on three brokers", () => {
  test("pay everything once, through one fault of each kind", { timeout: 600_000 }, async () => {
    const folder = mkdtempSync(join(tmpdir(), "pawl-chaos-"));
    const defer = (cleanUp: () => unknown) => onTestFinished(async () => void (await cleanUp()), 60_000);
    defer(() => rmSync(folder, { recursive: true, force: true }));

    const report = await runChaos({ folder, faults: 7, effects: 400, seed: 1, say() {}, defer });

    expect(report).toMatchObject({ effects: 400, duplicated: 0, lost: 0, unfinished: [], audit: { ok: true } });
    expect(Object.keys(report.faults)).toHaveLength(6);
    expect(report.ownExits).toEqual([]);
  });
});

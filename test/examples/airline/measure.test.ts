import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDataset } from "../../../examples/airline/dataset.ts";
import { measure } from "../../../examples/airline/measure.ts";
import { table } from "../../../examples/airline/report.ts";
import { passK } from "../../../examples/airline/score.ts";
import { connect } from "../../../sdk/runtime/connect.ts";
import { Lifetime } from "../../../sdk/runtime/lifetime.ts";
import { reportOn } from "../../../sdk/runtime/reports/report.ts";
import { dataFolder } from "./recordings.ts";

test("each model's writes are sorted by who turned them down, and its databases are scored", async () => {
  const models = await measure(readDataset(dataFolder()));
  expect(models).toMatchObject([
    {
      run: "big",
      episodes: 4,
      right: 2,
      rightWithRules: 2,
      passK: [0.5, 0],
      passKWithRules: [0.5, 0.5],
      writes: 8,
      wrongWrites: 5,
      wrongRejectedByStore: 2,
      wrongStopped: 1,
      wrongUnseen: 2,
      wrongUnseenButMoot: 1,
      groundTruthStopped: 1,
      stoppedByRule: { payment_limits: { wrong: 1, groundTruth: 0 }, cancel_eligible: { wrong: 0, groundTruth: 1 } },
      unlikeRecording: 0,
      undisputed: { episodes: 2, right: 1, rightWithRules: 2 },
      correctedWrites: 2,
      correctedStopped: 1,
    },
    { run: "small", episodes: 1, right: 0, writes: 0 },
  ]);
  expect(table(models)).toMatch(/stopped by the council +1 +0\n/);
});

test("the report on the kept logs gives the example's own pass^k", async () => {
  const root = dataFolder();
  const [big] = await measure(readDataset(root), { keep: join(root, "logs") });
  const reported = async (policy: string, selection = {}) => {
    const host = await connect({ data: join(root, "logs", policy) }, "guest");
    const { plans } = await reportOn(host, { plan: "big", case: "task", ...selection });
    await new Lifetime(host).close();
    return plans[0].passK.map(({ value }) => value);
  };
  expect([await reported("no-rules"), await reported("policy")]).toEqual([big.passK, big.passKWithRules]);
  expect(await reported("policy", { where: [["disputed", "false"]] })).toEqual([1, 1]);
  expect(await reported("no-rules", { passed: "input.rewarded" })).toEqual([0, 0]);
});

test("pass^k averages over tasks the chance that k trials are all right", () => {
  const twoOfThree = [true, false, true];
  expect(passK([twoOfThree, [true, true, true]])).toEqual([0.833, 0.667, 0.5]);
});

test("the folder may be the airline's own, and a fault in it is named", () => {
  const root = dataFolder();
  expect(readDataset(join(root, "airline")).episodes).toHaveLength(5);
  expect(() => readDataset(join(root, "absent"))).toThrow("neither db.json nor airline/db.json");
  writeFileSync(join(root, "airline/traces.jsonl"), '\n{"id": 3}');
  expect(() => readDataset(root)).toThrow("traces.jsonl:2: id:");
});

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { readDataset, type Write } from "../../examples/airline/dataset.ts";
import { measure } from "../../examples/airline/measure.ts";
import { table } from "../../examples/airline/report.ts";
import { passK } from "../../examples/airline/score.ts";
import { book, cancel, database } from "./world.ts";

const done = (write: Write) => ({ ...write, write: true });
const failed = (write: Write) => ({ ...done(write), error: "Error: no" });
const read = { name: "get_user_details", arguments: { user_id: "ada" }, write: false };
const extraArgument = { name: "cancel_reservation", arguments: { reservation_id: "FRESH", reason: "ill" } };
const trace = (run: string, task_id: number, calls: object[]) => ({ id: `${run}/${task_id}`, run, task_id, calls });

const FILES = {
  "tasks.jsonl": [
    { task_id: 0, user_id: "ada", writes: [cancel("FRESH")] },
    { task_id: 1, user_id: "ada", writes: [cancel("STALE")], corrected_in: ["9"] },
  ],
  "tasks_corrected.jsonl": [{ task_id: "9", writes: [cancel("BOBS"), cancel("FRESH")] }],
  "traces.jsonl": [
    trace("big", 0, [read, failed(extraArgument), failed(cancel("NONE")), done(cancel("FRESH"))]),
    trace("big", 0, [done(cancel("FRESH")), done(book({ card: 50, spare: 50 })), done(cancel("HATHAT"))]),
    trace("big", 1, [done(cancel("STALE"))]),
    trace("big", 1, [done(cancel("OFF"))]),
    trace("small", 0, []),
  ],
};

let root: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "airline-test-"));
  mkdirSync(join(root, "airline"));
  writeFileSync(join(root, "airline/db.json"), JSON.stringify(database));
  for (const [name, rows] of Object.entries(FILES)) {
    writeFileSync(join(root, "airline", name), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  }
});
afterEach(() => rmSync(root, { recursive: true }));

test("each model's writes are sorted by who turned them down, and its databases are scored", async () => {
  const models = await measure(readDataset(root));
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

test("pass^k averages over tasks the chance that k trials are all right", () => {
  const twoOfThree = [true, false, true];
  expect(passK([twoOfThree, [true, true, true]])).toEqual([0.833, 0.667, 0.5]);
});

test("the folder may be the airline's own, and a fault in it is named", () => {
  expect(readDataset(join(root, "airline")).episodes).toHaveLength(5);
  expect(() => readDataset(join(root, "absent"))).toThrow("neither db.json nor airline/db.json");
  writeFileSync(join(root, "airline/traces.jsonl"), '\n{"id": 3}');
  expect(() => readDataset(root)).toThrow("traces.jsonl:2: id:");
});

import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { openDatabase } from "../../infra/files/sqlite.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

function startReading() {
  const database = openDatabase();
  const statement = database.prepare("select value from json_each('[1, 2, 3]')");
  return { rows: statement.iterate(), parents: [new WeakRef(statement), new WeakRef(database)] };
}

test("rows that are still being read keep their statement and their database from the garbage collector", async () => {
  const { rows, parents } = startReading();
  await nextTurn();
  collectGarbage();
  // Checked first, since reading on without them could crash this process.
  expect(parents.map((parent) => parent.deref() !== undefined)).toEqual([true, true]);
  expect(Array.from(rows, ({ value }) => value)).toEqual([1, 2, 3]);
});

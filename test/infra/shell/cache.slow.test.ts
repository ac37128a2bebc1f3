import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderStores } from "../../../infra/shell/store.ts";
import { tempFolder } from "../../support/cli.ts";

function save(folder: string, rows: Record<string, unknown>) {
  const store = folderStores(folder)("counters", 1);
  const table = store.paged("used");
  for (const [key, value] of Object.entries(rows)) table.set(key, value);
  store.stage();
  store.commit();
  store.close();
}

function load(folder: string, key: string) {
  const store = folderStores(folder)("counters", 1);
  const value = store.paged("used").get(key);
  store.close();
  return value;
}

test("a cache in which one digit has changed is emptied, and not believed", () => {
  const folder = tempFolder();
  save(folder, { "A-17": { cents: 19_000 } });
  expect(load(folder, "A-17")).toEqual({ cents: 19_000 });
  const path = join(folder, "counters.0.db");
  writeFileSync(path, readFileSync(path, "latin1").replace("19000", "10000"), "latin1");
  expect(load(folder, "A-17")).toBeUndefined();
});

test("keys that differ only after a NUL are kept apart", () => {
  const folder = tempFolder();
  save(folder, { "a\0b": 1, "a\0c": 2, a: 3 });
  expect(["a\0b", "a\0c", "a"].map((key) => load(folder, key))).toEqual([1, 2, 3]);
});

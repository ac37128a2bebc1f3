// Cost is counted in records and rows, which a loaded machine cannot change.

import { openTest } from "pawl/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Log } from "../../../infra/log/port.ts";
import { Store, temporaryStore } from "../../../infra/shell/store.ts";
import { shop } from "../../reports/audit/shop.ts";
import { openBank } from "./bank.ts";

/** What a warm restart reads from the log, and loads into memory, once so many missions have ended. */
async function restartAfter(missions: number) {
  const { boot } = openBank();
  const first = await boot();
  for (let mission = 0; mission < missions; mission++) await (await first.start({}, { id: `m${mission}` })).result();
  await first.close();

  let records = 0;
  const through = (log: Log): Log => {
    const read = log.read.bind(log);
    log.read = async (...parameters) => {
      const page = await read(...parameters);
      records += page.length;
      return page;
    };
    return log;
  };
  const resident = vi.spyOn(Store.prototype, "resident");
  onTestFinished(() => resident.mockRestore());
  resident.mockClear();
  await boot({ through });
  return { records, rows: resident.mock.results.flatMap(({ value }) => [...value.values()]).length };
}

test("a warm restart reads and holds no more after 60 missions than after 3", async () => {
  const short = await restartAfter(3);
  expect(short.rows).toBeGreaterThan(0);
  expect(await restartAfter(60)).toEqual(short);
});

test("a restart loads no proposal that waits for a person, and each can still be answered", async () => {
  const runtime = await openTest(shop());
  onTestFinished(runtime.close);
  for (let mission = 0; mission < 20; mission++)
    await (await runtime.start({ orderId: "A", amountCents: 499 }, { id: `m${mission}` })).result({ until: "waiting" });
  const tables = vi.spyOn(Store.prototype, "pagedWhile");
  await runtime.restart();
  expect(tables.mock.results.map(({ value }) => value.values())).toEqual([[], [], []]);

  const approvals = await runtime.approvals();
  expect([approvals.length, (await runtime.status()).proposals.open]).toEqual([20, 20]);
  await runtime.approve(approvals[7].id, { by: "lead" });
  expect(await runtime.result("m7")).toMatchObject({ status: "done", output: { status: "applied" } });
});

test("a process that only reads does not keep all that it has read, and keeps what it has changed", async () => {
  const store = temporaryStore("table", 1);
  const table = store.paged<{ changed: boolean }>("rows");
  const keys = Array.from({ length: 10_000 }, (_, key) => String(key));
  for (const key of keys) table.set(key, { changed: false });
  store.stage();
  // Rows that were just saved are kept until the save after.
  store.stage();

  const first = table.get("0");
  table.edit("1").changed = true;
  for (const key of keys) table.get(key);
  expect(table.get("0")).toBe(first);
  await Promise.resolve();
  expect(table.get("0")).not.toBe(first);
  expect(table.get("1")).toEqual({ changed: true });
});

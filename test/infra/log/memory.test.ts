import { expect, test } from "vitest";
import { MemoryStorage } from "../../../infra/log/memory.ts";
import { describeLogContract, neverAborted, record, stored } from "./contract.ts";

describeLogContract("in memory, exclusive", async () => new MemoryStorage().open("owner"));
describeLogContract("in memory, shared", async () => new MemoryStorage().open("shared"));

test("one owner at a time, and a guest writes only inboxes", async () => {
  const storage = new MemoryStorage();
  const [owner, guest] = [storage.open("owner"), storage.open("guest")];
  await owner.create(1);
  expect(() => storage.open("owner")).toThrow("Another process owns");
  await expect(guest.append("verdicts", 0, record("a"))).rejects.toThrow("Only the owner");
  const waiting = owner.wait("commands", 0, 0, neverAborted());
  await guest.append("commands", 0, record("b"));
  expect(await waiting).toEqual([stored(0, "b")]);
  await owner.close();
  expect(await storage.open("owner").read("commands", 0, 0)).toEqual([stored(0, "b")]);
});

test("holders of a role share its partitions, and inherit those of a process that is gone", async () => {
  const storage = new MemoryStorage();
  const logs = [storage.open("shared"), storage.open("shared")];
  storage.create(3);
  const shares: number[][] = [];
  for (const [seat, log] of logs.entries()) await log.lease("council", (share) => shares.splice(seat, 1, share));
  expect(shares).toEqual([[0, 2], [1]]);
  await logs[0].close();
  expect(shares[1]).toEqual([0, 1, 2]);
});

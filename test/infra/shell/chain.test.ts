// The rules by which a journal is read, on records that real keys have sealed.
import { beforeEach, expect, test } from "vitest";
import type { LogRecord } from "../../../infra/log/port.ts";
import type { Host } from "../../../infra/shell/host.ts";
import { START } from "../../../infra/stream/chain.ts";
import { encode } from "../../../infra/stream/codec.ts";
import { RecordChecker } from "../../../infra/stream/record-checker.ts";
import { RecordWriter } from "../../../infra/stream/record-writer.ts";
import { openSeal, seal } from "../../../infra/stream/seal.ts";
import { FORMAT_VERSION } from "../../../schemas/batches.ts";
import { SimulatedWorld } from "../../../sdk/testing/world.ts";

const JUNK = { seal: Buffer.alloc(0), body: Buffer.from("junk") };

let host: Host;
let log: LogRecord[];

beforeEach(async () => {
  host = await new SimulatedWorld({ partitions: 2 }).connect("shared");
  log = [];
});

function read(records = log) {
  const reader = new RecordChecker(host.hub.address("effects", 0), host.hub.keyring);
  let cursor = START;
  const readings = records.map((record, offset) => {
    const reading = reader.read(cursor, { ...record, offset });
    cursor = reading.cursor;
    return reading;
  });
  const history = readings.flatMap(({ deliveries }) => deliveries.map(({ entry }) => "timer" in entry && entry.timer));
  return { cursor, readings, history };
}

/** Appends a claim. `batch` seals the writer's next record, whose one entry is told by its name. */
async function claim(epoch: number, { kind = "executor" as "executor" | "council", partition = 0 } = {}) {
  const credential = await host.authority.credential({ principal: kind, kind, roles: [] });
  const author = new RecordWriter(host.hub.address("effects", partition), credential, host.hub.clock, {
    epoch,
    core: 1,
  });
  log.push(author.seal(encode("effects", { entries: [] }), []));
  author.adopt(read().cursor);
  function batch(name: string) {
    const entry = { at: 0, cause: null, timer: name, observed: null, events: [{ type: "Noted" as const }] };
    return author.seal(encode("effects", { entries: [entry] }), author.number(entry));
  }
  return { id: author.id, credential, batch };
}

test("a claim adopts all that came before it, and a former owner's later write is void", async () => {
  const first = await claim(1);
  log.push(first.batch("a"));
  const second = await claim(2);
  log.push(first.batch("stale"), second.batch("b"));
  expect(read().history).toEqual(["a", "b"]);
  expect(read().readings[3]?.void).toBe(true);
});

test("of two claims with one epoch and one key, the first in the log holds", async () => {
  const [winner, loser] = [await claim(1), await claim(1)];
  expect(read().cursor.owner).toBe(winner.id);
  expect(loser.id).not.toBe(winner.id);
  log.push(winner.batch("a"));
  expect(read().history).toEqual(["a"]);
});

test("a claim that lands after a higher one is void", async () => {
  const owner = await claim(3);
  await claim(2);
  log.push(owner.batch("a"));
  expect(read()).toMatchObject({ history: ["a"], cursor: { epoch: 3, owner: owner.id } });
});

test("a write that lands twice counts once, however late the second is", async () => {
  const owner = await claim(1);
  const [a, b] = [owner.batch("a"), owner.batch("b")];
  log.push(a, a, b, a);
  expect(read().history).toEqual(["a", "b"]);
});

test("a fork from a known ancestor is void", async () => {
  const owner = await claim(1);
  const a = owner.batch("a");
  const address = host.hub.address("effects", 0);
  const { body } = owner.batch("fork");
  log.push(a, seal(address, openSeal(address, a) as never, body, owner.credential.signer));
  expect(read().history).toEqual(["a"]);
});

test.each([
  ["dropped", (_a: LogRecord, b: LogRecord) => [b]],
  ["moved", (a: LogRecord, b: LogRecord) => [b, a]],
])("a %s record halts the reader, which names the place", async (_, arrange) => {
  const owner = await claim(1);
  log.push(...arrange(owner.batch("a"), owner.batch("b")));
  expect(read).toThrow("effects[0] offset 1: it does not follow the record before it");
});

test("a record dropped just before a claim halts the reader at the new owner's first write", async () => {
  log.push((await claim(1)).batch("a"));
  const next = await claim(2);
  log.push(next.batch("b"));
  expect(() => read(log.toSpliced(1, 1))).toThrow("effects[0] offset 2: it does not follow");
});

test("a changed record halts the reader at the next link", async () => {
  const owner = await claim(1);
  const [a, b] = [owner.batch("a"), owner.batch("b")];
  log.push({ seal: a.seal, body: b.body }, b);
  expect(read).toThrow("it follows the unreadable record at offset 1");
});

test("junk is a suspect until the next link shows that it was no part of the chain", async () => {
  const owner = await claim(1);
  log.push(JUNK);
  expect(read().cursor.suspects).toEqual([1]);
  log.push(owner.batch("a"));
  expect(read()).toMatchObject({ history: ["a"], cursor: { suspects: [] } });
});

test("a claim cannot clear a suspect, but the root's word can", async () => {
  await claim(1);
  log.push(JUNK);
  await expect(claim(2)).rejects.toThrow("it follows the unreadable record at offset 1");
  await host.authority.void("effects", 0, 1);
  expect(read().cursor).toMatchObject({ epoch: 2, suspects: [] });
});

test("another service's key cannot claim the journal", async () => {
  const owner = await claim(1);
  await claim(2, { kind: "council" });
  expect(read().cursor.owner).toBe(owner.id);
  expect(read().readings[1]?.setAside).toBe("it is signed by council, whose key may not write effects");
});

test("a record carried over from another partition does not verify", async () => {
  await claim(1, { partition: 1 });
  expect(read().readings[0]?.setAside).toBe("it does not match the signature of executor");
});

test("an authentic record in a newer format stops the reader, and a forged one does not", async () => {
  const owner = await claim(1);
  const address = host.hub.address("effects", 0);
  const a = owner.batch("a");
  const fields = { ...(openSeal(address, a) as never as object), format: FORMAT_VERSION + 1 };
  const newer = seal(address, fields as never, a.body, owner.credential.signer);
  expect(() => read([...log, newer])).toThrow("Upgrade Pawl; nothing was skipped");
  expect(read([...log, { ...newer, body: JUNK.body }, a]).history).toEqual(["a"]);
});

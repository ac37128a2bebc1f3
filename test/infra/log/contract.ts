// What every adapter of the log port must do.
import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { type Log, type LogRecord, MAX_RECORD_BYTES, type StoredRecord } from "../../../infra/log/port.ts";
import { LogError } from "../../../schemas/errors.ts";
import { partitionsOf, TOPICS, type Topic } from "../../../schemas/topics.ts";

const PARTITIONS = 2;

export function record(text: string): LogRecord {
  return { seal: Buffer.from(`seal of ${text}`), body: Buffer.from(text) };
}

export function stored(offset: number, text: string): StoredRecord {
  return { offset, ...record(text) };
}

export function neverAborted(): AbortSignal {
  return new AbortController().signal;
}

export function eventually(check: () => void): Promise<void> {
  return vi.waitFor(check, { timeout: 45_000, interval: 20 });
}

export async function readAll(log: Log, topic: Topic, partition: number): Promise<StoredRecord[]> {
  const records: StoredRecord[] = [];
  for (;;) {
    const page = await log.read(topic, partition, records.length);
    if (page.length === 0) return records;
    records.push(...page);
  }
}

/** `open` returns a new, empty log each time, on which `create` has not run. The suite closes it. */
export function describeLogContract(adapter: string, open: () => Promise<Log>): void {
  describe(`the log contract, ${adapter}`, () => {
    let log: Log;
    beforeEach(async () => {
      log = await open();
      expect(await log.create(PARTITIONS)).toBe(PARTITIONS);
    });
    afterEach(() => log.close());

    test("creating again keeps the partition count and the records", async () => {
      await log.append("missions", 1, record("kept"));
      expect(await log.create(PARTITIONS + 3)).toBe(PARTITIONS);
      expect(await log.read("missions", 1, 0)).toEqual([stored(0, "kept")]);
    });

    test("offsets count from 0 in each partition of each topic", async () => {
      expect(await log.append("missions", 0, record("a"))).toBe(0);
      expect(await log.append("missions", 0, record("b"))).toBe(1);
      expect(await log.append("missions", 1, record("c"))).toBe(0);
      expect(await log.append("votes", 0, record("d"))).toBe(0);
      expect(await log.read("missions", 0, 0)).toEqual([stored(0, "a"), stored(1, "b")]);
      expect(await log.read("missions", 1, 0)).toEqual([stored(0, "c")]);
      expect([await log.end("missions", 0), await log.end("votes", 0), await log.end("votes", 1)]).toEqual([2, 1, 0]);
    });

    test("a page starts exactly at the offset asked for, and is empty at or past the end", async () => {
      for (const text of ["a", "b", "c"]) await log.append("effects", 0, record(text));
      expect(await log.read("effects", 0, 1)).toEqual([stored(1, "b"), stored(2, "c")]);
      expect(await log.read("effects", 0, 3)).toEqual([]);
      expect(await log.read("effects", 0, 30)).toEqual([]);
    });

    test("every byte comes back, and so does an empty seal or body", async () => {
      const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
      const records = [
        { seal: bytes, body: bytes },
        { seal: Buffer.alloc(0), body: bytes },
        { seal: bytes, body: Buffer.alloc(0) },
      ];
      for (const each of records) await log.append("commands", 0, each);
      expect(await readAll(log, "commands", 0)).toEqual(records.map((each, offset) => ({ offset, ...each })));
    });

    test("records of the largest size are stored, and come back a few to a page", async () => {
      const seal = Buffer.from("seal");
      const bodies = [1, 2, 3, 4, 5, 6].map((fill) => Buffer.alloc(MAX_RECORD_BYTES - seal.length, fill));
      for (const body of bodies) await log.append("artifacts", 0, { seal, body });
      expect((await log.read("artifacts", 0, 0)).length).toBeLessThan(bodies.length);
      const records = await readAll(log, "artifacts", 0);
      expect(records.map(({ body }) => bodies.findIndex((sent) => sent.equals(body)))).toEqual([0, 1, 2, 3, 4, 5]);
    });

    test("a record over the limit is refused", async () => {
      const tooLarge = { seal: Buffer.alloc(1), body: Buffer.alloc(MAX_RECORD_BYTES) };
      await expect(log.append("artifacts", 0, tooLarge)).rejects.toThrow(LogError);
      expect(await log.end("artifacts", 0)).toBe(0);
    });

    test("a partition that does not exist is refused", async () => {
      await expect(log.read("missions", PARTITIONS, 0)).rejects.toThrow(LogError);
      await expect(log.append("keys", 1, record("a"))).rejects.toThrow(LogError);
    });

    test("wait returns records that are already there", async () => {
      await log.append("verdicts", 0, record("a"));
      expect(await log.wait("verdicts", 0, 0, neverAborted())).toEqual([stored(0, "a")]);
    });

    test("a wait beyond the end lasts until its own offset is written", async () => {
      const waiting = log.wait("verdicts", 0, 2, neverAborted());
      for (const text of ["a", "b", "c"]) {
        await sleep(20);
        await log.append("verdicts", 0, record(text));
      }
      expect(await waiting).toEqual([stored(2, "c")]);
    });

    test("waits on every partition at once each get their own record, and leave no listener", async () => {
      const signal = neverAborted();
      const places = TOPICS.flatMap((topic) =>
        Array.from({ length: partitionsOf(topic, PARTITIONS) }, (_, partition) => ({ topic, partition })),
      );
      const waits = places.map(({ topic, partition }) => log.wait(topic, partition, 0, signal));
      await Promise.all(places.map(({ topic, partition }) => log.append(topic, partition, record(topic + partition))));
      expect(await Promise.all(waits)).toEqual(places.map(({ topic, partition }) => [stored(0, topic + partition)]));
      expect(getEventListeners(signal, "abort")).toEqual([]);
    });

    test("an abort ends its own wait with nothing, and no other wait", async () => {
      const controller = new AbortController();
      const aborted = log.wait("votes", 0, 0, controller.signal);
      const others = [log.wait("votes", 0, 0, neverAborted()), log.wait("votes", 0, 0, neverAborted())];
      controller.abort();
      expect(await aborted).toEqual([]);
      expect(await log.wait("votes", 0, 0, controller.signal)).toEqual([]);
      await log.append("votes", 0, record("a"));
      expect(await Promise.all(others)).toEqual([[stored(0, "a")], [stored(0, "a")]]);
    });

    test("a reader that follows a writer sees each record once, in order", async () => {
      const texts = Array.from({ length: 100 }, (_, index) => `record ${index}`);
      const seen: StoredRecord[] = [];
      const follow = async () => {
        while (seen.length < texts.length) seen.push(...(await log.wait("proposals", 1, seen.length, neverAborted())));
      };
      const following = follow();
      for (const text of texts) await log.append("proposals", 1, record(text));
      await following;
      expect(seen).toEqual(texts.map((text, offset) => stored(offset, text)));
    });

    test("closing ends the waits with nothing, and refuses appends", async () => {
      const waiting = log.wait("votes", 0, 0, neverAborted());
      await log.close();
      expect(await waiting).toEqual([]);
      expect(await log.wait("votes", 0, 0, neverAborted())).toEqual([]);
      await expect(log.append("votes", 0, record("a"))).rejects.toThrow(LogError);
    });

    test("a lone holder is given every partition, again when it renews, and not after it releases", async () => {
      const shares: number[][] = [];
      const lease = await log.lease("council", (share) => shares.push(share));
      await eventually(() => expect(shares).toEqual([[0, 1]]));
      lease.renew();
      await eventually(() => expect(shares).toHaveLength(2));
      expect(shares[1]).toEqual([0, 1]);
      await lease.release();
      lease.renew();
      await sleep(100);
      expect(shares).toHaveLength(2);
    });
  });
}

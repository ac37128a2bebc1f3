import { rmSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { expect, test } from "vitest";
import type { Log } from "../../../infra/log/port.ts";
import { encode } from "../../../infra/stream/codec.ts";
import { RecordWriter } from "../../../infra/stream/record-writer.ts";
import { cutOf } from "../../../reports/audit/audit.ts";
import { frozen } from "../../../reports/bundle/frozen.ts";
import { TOPICS, type Topic } from "../../../schemas/topics.ts";
import { statusOf } from "../../../sdk/runtime/client/status.ts";
import { connect } from "../../../sdk/runtime/connect.ts";
import { auditEvidence } from "../../../sdk/runtime/reports/audit.ts";
import { revisit } from "../../../sdk/runtime/reports/history.ts";
import { openClientSession, type Session } from "../../../sdk/runtime/session.ts";
import { ledgerDigest } from "../../../views/overview/digest.ts";
import { tempFolder } from "../../support/cli.ts";
import { openRig } from "../../support/rig.ts";
import { runRefunds, shop } from "./shop.ts";
import { auditFolder, copyOf, forge, inFolder, recordsOf } from "./tampering.ts";

async function digestOf({ client, lifetime }: Session): Promise<string> {
  const digest = ledgerDigest(client.views);
  await lifetime.close();
  return digest;
}

const cached = async (data: string) => digestOf(await openClientSession(await connect({ data }, "guest")));
const rebuilt = (data: string) => inFolder(data, async (evidence) => digestOf(await revisit(evidence, undefined)));

test("deleting every cache and replaying gives the same digest, and other work gives another", async () => {
  const data = tempFolder();
  await runRefunds({ data }, [100, 900]);
  const earlier = await cached(data);
  await runRefunds({ data }, [499, 200]);
  const digest = await cached(data);
  expect(digest).not.toBe(earlier);
  expect(await rebuilt(data)).toBe(digest);
  rmSync(join(data, "cache"), { recursive: true });
  expect(await cached(data)).toBe(digest);
});

test("the digest does not depend on how entries were batched", async () => {
  const data = tempFolder();
  await runRefunds({ data }, [100, 900, 499]);
  const split = copyOf(data);
  forge(split, (await auditFolder(data)).logId, "verdicts", (batches) => {
    batches.splice(1, batches.length, ...batches.flat().map((entry) => [entry]));
  });
  expect(recordsOf(split, "verdicts").length).toBeGreaterThan(recordsOf(data, "verdicts").length);
  expect(await cached(split)).toBe(await cached(data));
});

test.each(["missions", "verdicts", "effects", "commands"] as const)(
  "the digest is the same when %s is read last",
  async (slow) => {
    const runtime = await openRig(shop(), { mode: "shared" });
    await Promise.all([100, 900, 499, 200].map((amountCents) => runtime.start({ orderId: "A", amountCents })));
    const log = runtime.world.storage.open("guest");
    const { cut } = await cutOf({ log }, undefined);
    async function read(topic: Topic, partition: number, from: number) {
      for (let turn = 0; topic === slow && turn < 20; turn++) await breathe();
      return (await log.read(topic, partition, from)).slice(0, topic === slow ? 1 : undefined);
    }
    const session = await revisit({ log: frozen({ location: "", read, close: async () => {} }, cut) }, undefined);
    expect(await digestOf(session)).toBe(ledgerDigest(runtime.rig.session.client.views));
  },
);

test("the state as of a past time is what the ledger showed then", async () => {
  const runtime = await openRig(shop());
  const moments = [];
  for (const step of [
    () => runtime.start({ orderId: "A", amountCents: 100 }),
    () => runtime.start({ orderId: "A", amountCents: 499 }),
    () => runtime.pause({ action: "refund" }),
    async () => runtime.reject((await runtime.approvals())[0]?.id ?? "", { by: "ana" }),
  ]) {
    await step();
    moments.push({
      at: runtime.now().getTime(),
      status: await runtime.status(),
      digest: ledgerDigest(runtime.rig.session.client.views),
    });
    await runtime.advance("1h");
  }
  expect(new Set(moments.map(({ digest }) => digest)).size).toBe(4);
  for (const { at, status, digest } of moments) {
    const session = await revisit({ log: runtime.world.storage.open("guest") }, at + 60_000);
    expect(await statusOf(session.client)).toEqual(status);
    expect(await digestOf(session)).toBe(digest);
  }
});

test.each(TOPICS.slice(0, 6))(
  "a log that grows before the end of %s is taken still gives a clean, consistent cut",
  async (late) => {
    const runtime = await openRig(shop(), { mode: "shared" });
    await runtime.start({ orderId: "A", amountCents: 100 });
    const log = runtime.world.storage.open("guest");
    let grown = 0;
    async function end(topic: Topic, partition: number) {
      if (topic === late) await runtime.start({ orderId: "A", amountCents: ++grown });
      return log.end(topic, partition);
    }
    const live = { location: "", read: log.read.bind(log), end } as Log;
    const { report, cut } = await auditEvidence({ log: live });
    expect(report.problems).toEqual([]);
    expect(cut.find(({ topic }) => topic === "missions")?.end).toBeLessThan(await log.end("missions", 0));
    expect((await auditEvidence({ log: frozen(log, cut) })).report).toEqual(report);
  },
);

test("a council that never takes a person's cancellation, but takes later commands, is named", async () => {
  const runtime = await openRig(shop(), { audit: false });
  await runtime.start({ orderId: "A", amountCents: 100 });
  const guest = await runtime.world.connect();
  const by = { name: "ana", roles: [] };
  // The cancellation is stored only afterwards, at the place where an honest council would have met it.
  const commands = runtime.world.storage.records("commands", 0);
  const offset = commands.length;
  const at = runtime.now().getTime();
  await runtime.advance("5m");
  await runtime.pause();
  await runtime.close();
  const credential = await runtime.rig.session.client.operator();
  const author = new RecordWriter(guest.hub.address("commands", 0), credential, guest.hub.clock);
  const entry = { at, after: [], event: { type: "CancelMission" as const, mission: "m", reason: "", by } };
  const { seal, body } = author.seal(encode("commands", { entries: [entry] }), author.number(entry));
  commands.splice(
    offset,
    Number.POSITIVE_INFINITY,
    ...[{ seal, body }, ...commands.slice(offset)].map((record, index) => ({ ...record, offset: offset + index })),
  );
  guest.hub.stop();
  expect((await runtime.world.audit()).problems).toEqual([
    `commands[0] offset ${offset}: verdicts passed over its CancelMission, and took later ones.`,
  ]);
});

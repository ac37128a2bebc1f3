import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { exportLog } from "../../../reports/bundle/write.ts";
import { open } from "../../../sdk/index.ts";
import { importLog } from "../../../sdk/runtime/backup/transfer.ts";
import { openEnvironment } from "../../../sdk/runtime/connect.ts";
import { auditEvidence } from "../../../sdk/runtime/reports/audit.ts";
import { tempFolder } from "../../support/cli.ts";
import { describeKafka, freshPrefix, kafka } from "../../support/kafka.ts";
import { runRefunds, shop } from "./shop.ts";
import { auditBundle, bundleOf, rewrite } from "./tampering.ts";

async function evidenceAt(options: object) {
  const { log } = await openEnvironment(options, "guest");
  onTestFinished(() => log.close());
  return { log };
}

describeKafka("on Kafka", () => {
  test("a moved log is the same byte for byte, finishes its work, and can be exported and audited while it runs", async () => {
    const source = tempFolder();
    const bank = await runRefunds({ data: source, partitions: 2 }, [100, 499]);
    rewrite(source, "votes", (records) => records.push({ seal: Buffer.alloc(0), body: Buffer.from("a stranger's") }));
    const [before, after] = [await bundleOf(source), join(tempFolder(), "after.pawl")];
    const options = { ...kafka, prefix: freshPrefix(), data: tempFolder(), keys: join(source, "keys") };
    await importLog(source, options, { move: true });
    const evidence = await evidenceAt(options);
    const { head } = await exportLog(evidence, after);
    expect(readFileSync(after, "utf8")).toBe(readFileSync(before, "utf8"));

    const runtime = await open(shop(bank), options);
    onTestFinished(() => runtime.close());
    await runtime.approve((await runtime.approvals())[0]?.id ?? "", { by: "ana" });
    expect(await runtime.result("m499")).toMatchObject({ status: "done", output: { status: "applied" } });
    let busy = true;
    let made = 0;
    const load = [1, 2, 3].map(async () => {
      while (busy && made < 120) await (await runtime.start({ orderId: `o${made++}`, amountCents: 1 })).result();
    });
    for (const _ of [1, 2]) {
      expect((await auditEvidence(evidence, { head })).report.problems).toEqual([]);
      await exportLog(evidence, after);
      expect((await auditBundle(after, { head })).problems).toEqual([]);
    }
    busy = false;
    await Promise.all(load);
    expect(bank.rows).toHaveLength(2 + made);
    await expect(importLog(before, options)).rejects.toThrow("is not empty");
  }, 180_000);

  test("a backup that is restored does not make again an effect that was made after it", async () => {
    const source = tempFolder();
    const bank = await runRefunds({ data: source }, [100]);
    const backup = await bundleOf(source);
    await runRefunds({ data: source }, [200], bank);
    const options = { ...kafka, prefix: freshPrefix(), data: source };
    await importLog(backup, options);

    const runtime = await open(shop(bank), options);
    onTestFinished(() => runtime.close());
    await runtime.start({ orderId: "A", amountCents: 200 }, { id: "m200" });
    expect(await runtime.result("m200", { until: "waiting" })).toMatchObject({ status: "waiting" });
    await runtime.resume();
    expect(await runtime.result("m200")).toMatchObject({ status: "done", output: { status: "applied" } });
    expect(bank.rows.map(({ amountCents }) => amountCents)).toEqual([100, 200]);
  });
});

// What a release stored opens whole in every later one. Each folder was left by a process that was killed in mid-work.
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { open } from "pawl";
import { describe, expect, onTestFinished, test } from "vitest";
import { openManifest, rowsIn } from "../../infra/shell/snapshot-format.ts";
import { FORMAT_VERSION } from "../../schemas/batches.ts";
import { auditLog } from "../../sdk/runtime/reports/audit.ts";
import { pawl, tempFolder } from "../support/cli.ts";
import { decided, shop } from "./colony.ts";
import { digestOfSchemas } from "./frozen.ts";
import { writeKeys } from "./keys.ts";
import { chat, ITEMS, office } from "./office.ts";
import { openWithSnapshots, savedSnapshots } from "./snapshots.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const FORMATS = readdirSync(HERE).filter((name) => /^v\d+$/.test(name));

test("every earlier format has its folder", () => {
  expect(FORMATS).toEqual(
    expect.arrayContaining(Array.from({ length: FORMAT_VERSION - 1 }, (_, index) => `v${index + 1}`)),
  );
});

test.each(FORMATS)("the Avro of format %s is as it was released", (format) => {
  const released = readFileSync(join(HERE, format, "schemas.sha256"), "utf8").trim();
  expect(digestOfSchemas(Number(format.slice(1))), "to change an event, raise FORMAT_VERSION").toBe(released);
});

/** The three ways to put a committed log in place, each of which checks that it is whole. */
function committedLog(...path: string[]) {
  const folder = join(HERE, ...path);
  const bundle = join(folder, "bundle.jsonl");
  const facts = JSON.parse(readFileSync(join(folder, "facts.json"), "utf8"));
  const audit = async (...source) =>
    (await pawl(["audit", ...source, "--root", facts.rootFingerprint, "--head", facts.head, "--json"])).lines[0];
  const whole = { ok: true, head: facts.head, decisions: facts.decisions };
  const copy = (data) => cpSync(join(folder, "data"), data, { recursive: true });
  const by = (putInPlace) => async () => {
    const data = tempFolder();
    writeKeys(data);
    await putInPlace(data);
    expect(await audit("--data", data)).toMatchObject(whole);
    return data;
  };
  const ways = [
    ["with its caches", by(copy)],
    ["without its caches", by((data) => [copy(data), rmSync(join(data, "cache"), { recursive: true })])],
    ["from its bundle", by((data) => pawl(["import", bundle, "--move", "--data", data]))],
  ] as const;
  return { folder, bundle, facts, audit, whole, ways };
}

describe.each(FORMATS)("a log in format %s", (format) => {
  const { bundle, facts, audit, whole, ways } = committedLog(format);

  test("passes its audit as a bundle", async () => {
    expect(await audit(bundle)).toMatchObject(whole);
  });

  test.each(ways)(
    "opens %s, finishes its work with nothing repeated, and passes its audit",
    async (_how, putInPlace) => {
      const data = await putInPlace();
      const world = { happened: [...facts.happened], hangs: () => false };
      const runtime = await open(shop(world), { data });
      onTestFinished(runtime.close);
      const [request, ...others] = await runtime.approvals();
      expect([request.mission, others]).toEqual(["approved", []]);
      await expect(runtime.approve(request.id, { by: "asker", roles: ["finance"] })).rejects.toThrow("self_approval");
      await runtime.approve(request.id, { by: "approver", roles: ["finance"] });
      await runtime.send("undone", decided, { keep: false });
      const [inDoubt] = (await runtime.result("unknown", { until: "waiting" })).effects;
      await runtime.resolve(inDoubt.key, { status: "applied", note: "the carrier has it" });

      for (const id of ["finished", "landed", "lost", "pondered", "approved", "unknown"])
        expect(await runtime.result(id)).toMatchObject({ status: "done", output: { status: "applied" } });
      expect(await runtime.result("pondered")).toMatchObject({ output: { notes: 32_000 } });
      expect(await runtime.result("undone")).toMatchObject({ status: "failed", reason: "not wanted" });
      const since = world.happened.slice(facts.happened.length);
      expect(since.sort()).toEqual(["pay approved", "pay lost", "pay pondered", "unbook undone"]);

      // The cap of 10,000 remembers the 9,300 that was paid.
      const late = await runtime.start({ name: "late", kind: "pay", cents: 701, notes: "" });
      expect((await late.result()).refusals).toMatchObject([{ code: "cap_exceeded" }]);
      await runtime.close();
      expect(await audit("--data", data)).toMatchObject({ ok: true });
    },
  );
});

describe.each(FORMATS.slice(1))("what came with the second release, in format %s", (format) => {
  const [inOffice, inChat] = [committedLog(format, "office"), committedLog(format, "chat")];
  const snapshots = savedSnapshots(JSON.parse(readFileSync(join(inOffice.folder, "snapshots.json"), "utf8")));

  test.each(inOffice.ways)("a held mission, a waiting retry, a batch and a label open %s", async (_how, putInPlace) => {
    const data = await putInPlace();
    const world = { happened: [...inOffice.facts.happened], hangs: () => false };
    const runtime = await openWithSnapshots(office(world, { withScribe: false }), data, snapshots);
    onTestFinished(runtime.close);
    expect((await runtime.status()).held).toMatchObject([
      { mission: "held", reason: expect.stringContaining("scribe") },
    ]);
    expect(await runtime.result("postponed")).toMatchObject({ status: "done", output: "applied" });
    expect(await runtime.result("batch")).toMatchObject({ status: "done", failedItems: [{ item: "107" }] });
    await runtime.retry("batch");
    const { output } = await runtime.result("batch");
    expect(output.map(({ output }) => output)).toEqual([...Array(ITEMS).keys()]);
    const toLabel = (await runtime.labelRequests()).map(({ mission }) => mission);
    expect([toLabel.includes("labelled"), toLabel.includes("unlabelled")]).toEqual([false, true]);

    for (const offset of Object.values(await snapshots.index(0))) {
      const manifest = openManifest(await snapshots.get(0, offset), runtime.hub.keyring);
      let rows = 0;
      for await (const page of rowsIn(snapshots, manifest)) rows += page.length;
      expect(rows).toBe(manifest.rows);
    }
    // It compares each snapshot that this release would still start from, and one of an earlier format is none.
    const audited = await auditLog(runtime.hub);
    expect([audited.problems, audited.snapshots > 0]).toEqual([[], format === `v${FORMAT_VERSION}`]);
    await runtime.close();

    const withScribe = await open(office(world, { withScribe: true }), { data });
    onTestFinished(withScribe.close);
    expect(await withScribe.result("held")).toMatchObject({ status: "done", output: "applied" });
    expect(world.happened.slice(inOffice.facts.happened.length)).toEqual(["pay postponed", "pay held"]);
  });

  test.each(inChat.ways)("a conversation opens %s, and repeats nothing", async (_how, putInPlace) => {
    const data = await putInPlace();
    const world = { happened: [...inChat.facts.happened], hangs: () => false };
    const { colony, pay } = chat(world);
    const runtime = await open(colony, { data });
    onTestFinished(runtime.close);
    const [request, ...others] = await runtime.confirmations({ by: "maya" });
    expect([request.input, others]).toEqual([{ name: "large", cents: 600 }, []]);
    await runtime.confirm(request.id, { by: "maya" });

    const turn = await runtime.turn({ session: "chat", id: "third", by: "maya" });
    expect(await turn.propose(pay, { name: "small", cents: 300 })).toMatchObject({ status: "applied", repeated: true });
    expect(await turn.propose(pay, { name: "more", cents: 101 })).toMatchObject({ code: "cap_exceeded" });
    await turn.close();
    expect(await runtime.result("chat")).toMatchObject({ status: "done" });
    expect(world.happened).toEqual(["pay small", "pay large"]);
    await runtime.close();
    expect(await inChat.audit("--data", data)).toMatchObject({ ok: true });
  });
});

// What a release stored opens whole in every later one. Each folder was left by a process that was killed in mid-work.
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { open } from "pawl";
import { describe, expect, onTestFinished, test } from "vitest";
import { FORMAT_VERSION } from "../../schemas/batches.ts";
import { pawl, tempFolder } from "../support/cli.ts";
import { decided, shop } from "./colony.ts";
import { writeKeys } from "./keys.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const FORMATS = readdirSync(HERE).filter((name) => /^v\d+$/.test(name));

test("every earlier format has its folder", () => {
  expect(FORMATS).toEqual(Array.from({ length: FORMAT_VERSION - 1 }, (_, index) => `v${index + 1}`));
});

describe.each(FORMATS)("a log in format %s", (format) => {
  const bundle = join(HERE, format, "bundle.jsonl");
  const facts = JSON.parse(readFileSync(join(HERE, format, "facts.json"), "utf8"));
  const audit = async (...source) =>
    (await pawl(["audit", ...source, "--root", facts.rootFingerprint, "--head", facts.head, "--json"])).lines[0];
  const copy = (data) => cpSync(join(HERE, format, "data"), data, { recursive: true });

  test("passes its audit as a bundle", async () => {
    expect(await audit(bundle)).toMatchObject({ ok: true, head: facts.head, decisions: facts.decisions });
  });

  test.each([
    ["with its caches", copy],
    ["without its caches", (data) => [copy(data), rmSync(join(data, "cache"), { recursive: true })]],
    ["from its bundle", (data) => pawl(["import", bundle, "--move", "--data", data])],
  ])("opens %s, finishes its work with nothing repeated, and passes its audit", async (_how, putInPlace) => {
    const data = tempFolder();
    writeKeys(data);
    await putInPlace(data);
    expect(await audit("--data", data)).toMatchObject({ ok: true, head: facts.head, decisions: facts.decisions });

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
  });
});

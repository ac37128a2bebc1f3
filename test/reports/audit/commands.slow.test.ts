// The commands, run as a user would, on the built package.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../../../sdk/index.ts";
import { pawl, startPawl, tempFolder } from "../../support/cli.ts";
import { newBank, runRefunds, shop } from "./shop.ts";
import { linesIn } from "./tampering.ts";

/** The shop's action as the auditor sees it: its target's records are in a file. */
const COLONY = `
import { readFileSync } from "node:fs";
import { action, colony, worker } from "pawl";
import { z } from "zod";
const list = () => JSON.parse(readFileSync("bank.json", "utf8"));
const refund = action({ name: "refund", input: z.object({}), reversibility: "irreversible", execute() {}, list });
export default colony({ name: "shop", workers: [worker({ name: "clerk", input: z.object({}), may: [refund], run() {} })], policy: {} });
`;

test("an auditor checks an export offline, and is told what is not pinned and what is wrong", async () => {
  const cwd = tempFolder();
  await runRefunds({ data: join(cwd, ".pawl") }, [100, 900]);
  const [{ rootFingerprint, head }] = (await pawl(["export", "--out", "log.pawl", "--json"], { cwd })).lines;
  const away = tempFolder({
    "log.pawl": readFileSync(join(cwd, "log.pawl")),
    "cut.pawl": linesIn(join(cwd, "log.pawl")).slice(0, 4).join("\n"),
  });
  const audit = (...flags: string[]) => pawl(["audit", ...flags], { cwd: away });
  const [unpinned, pinned, wrong, cut, none] = await Promise.all([
    audit("log.pawl"),
    audit("log.pawl", "--root", rootFingerprint, "--head", head),
    audit("log.pawl", "--root", "0".repeat(64)),
    audit("cut.pawl", "--json"),
    audit(),
  ]);
  expect(unpinned).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/is clean.*\nThe root is not pinned.*\nThe head is not pinned/),
  });
  expect(unpinned.stdout).toContain(head);
  expect(pinned).toMatchObject({ code: 0, stdout: expect.not.stringContaining("not pinned") });
  expect(wrong).toMatchObject({ code: 1, stdout: expect.stringContaining("keys[0] offset 0: the root key is") });
  expect(cut).toMatchObject({
    code: 1,
    lines: [{ ok: false, problems: [expect.stringContaining("missions[0] offset 3")] }],
  });
  expect(none).toMatchObject({ code: 2, stderr: expect.stringContaining("There is no Pawl log") });

  const restored = await pawl(["import", "log.pawl", "--keys", join(cwd, ".pawl/keys")], { cwd: away });
  expect(restored).toMatchObject({ code: 0, stdout: expect.stringContaining("The colony is paused") });
});

test("audit, replay and digest give the same answers in any time zone, on a log that is in use", async () => {
  const rules = {
    hours: { zone: "Australia/Lord_Howe", from: "00:00", to: "24:00" },
    caps: [{ name: "day", sum: "input.amountCents", window: "365d", max: 500 }],
  };
  const other = { actions: { refund: { ...rules, caps: [{ ...rules.caps[0], max: 150 }] } } };
  const cwd = tempFolder({ "other.yaml": JSON.stringify(other) });
  const runtime = await open(shop(newBank(), { actions: { refund: rules } }), { data: join(cwd, ".pawl") });
  for (const amountCents of [100, 200]) await (await runtime.start({ orderId: "A", amountCents })).result();
  const asked = [["audit"], ["replay", "--policy", "other.yaml"], ["replay", "--at", "2099-01-01 09:30"], ["digest"]];
  const inZone = (TZ: string) =>
    Promise.all(asked.map(async (args) => (await pawl([...args, "--json"], { cwd, env: { TZ } })).lines));
  const [east, west] = [await inZone("Pacific/Kiritimati"), await inZone("America/St_Johns")];
  await runtime.close();
  expect(east).toEqual(west);
  expect(east).toMatchObject([
    [{ ok: true }],
    [
      {
        input: { amountCents: 200 },
        was: { verdict: "approved" },
        would: { verdict: "refused", code: "cap_exceeded" },
      },
    ],
    [{ at: "2099-01-01T09:30:00.000Z", missions: { done: 2 }, digest: east[3]?.[0].digest }],
    [{ digest: expect.stringMatching(/^[0-9a-f]{64}$/) }],
  ]);
});

test("reconcile exits 1 and records its findings with no runtime up, and on a schedule clears them", async () => {
  const cwd = tempFolder({ "colony.ts": COLONY, "bank.json": "[]" });
  const bank = await runRefunds({ data: join(cwd, ".pawl") }, [100]);
  const findings = async () => (await pawl(["status", "--json"], { cwd })).lines[0].findings;
  const once = await pawl(["reconcile", "colony.ts", "--json"], { cwd });
  expect(once).toMatchObject({ code: 1, lines: [{ kind: "missing", action: "refund", mission: "m100" }] });
  expect(await findings()).toEqual(once.lines);

  const scheduled = startPawl(["reconcile", "colony.ts", "--every", "1s"], { cwd });
  await scheduled.printed(/1 finding \(0 new\)/);
  writeFileSync(join(cwd, "bank.json"), JSON.stringify(bank.rows));
  await scheduled.printed(/1 cleared/);
  expect((await scheduled.kill("SIGTERM")).code).toBe(0);
  expect(await findings()).toEqual([]);
});

test("a check that had nothing to check fails", async () => {
  const renamed = COLONY.replace('name: "refund"', 'name: "repay"');
  const cwd = tempFolder({ "colony.ts": COLONY, "renamed.ts": renamed, "none.yaml": "actions: {}" });
  const bank = await runRefunds({ data: join(cwd, ".pawl") }, [100]);
  await runRefunds({ data: join(cwd, "unused") }, []);
  writeFileSync(join(cwd, "bank.json"), JSON.stringify(bank.rows));
  const nothing = { code: 1, stderr: expect.stringContaining("Nothing was compared") };
  expect((await pawl(["reconcile", "colony.ts"], { cwd })).code).toBe(0);
  expect(await pawl(["reconcile", "renamed.ts"], { cwd })).toMatchObject(nothing);
  writeFileSync(join(cwd, "bank.json"), "[]");
  const [late, replayed] = await Promise.all([
    pawl(["reconcile", "colony.ts", "--since", "2099-01-01"], { cwd }),
    pawl(["replay", "--policy", "none.yaml", "--data", "unused"], { cwd }),
  ]);
  expect(late).toMatchObject(nothing);
  expect(replayed).toMatchObject({ code: 1, stdout: expect.stringContaining("tried on nothing") });
});

test("an emptied log is restored in place, and a page replaces only a page", async () => {
  const cwd = tempFolder({ "notes.html": "<!doctype html>mine" });
  await runRefunds({ data: join(cwd, ".pawl") }, [100]);
  const run = (...args: string[]) => pawl(args, { cwd });
  await Promise.all([run("export", "--out", "log.pawl"), run("report", "--html", "report.html")]);
  await runRefunds({ data: join(cwd, ".pawl") }, [200]);
  writeFileSync(join(cwd, ".pawl/log.db"), "");
  expect(await run("import", "log.pawl")).toMatchObject({ code: 0 });
  const [status, again, other] = await Promise.all([
    run("status", "--json"),
    run("report", "--html", "report.html"),
    run("report", "--html", "notes.html"),
  ]);
  expect(status.lines).toMatchObject([{ missions: { done: 1 } }]);
  expect([again.code, other.code]).toEqual([0, 2]);
  expect(readFileSync(join(cwd, "notes.html"), "utf8")).toBe("<!doctype html>mine");
});

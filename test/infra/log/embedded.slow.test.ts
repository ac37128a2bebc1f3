import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { openDatabase } from "../../../infra/files/sqlite.ts";
import { openEmbeddedLog } from "../../../infra/log/embedded/log.ts";
import type { Log } from "../../../infra/log/port.ts";
import { InputError, LogError } from "../../../schemas/errors.ts";
import { describeLogContract, eventually, neverAborted, readAll, record, stored } from "./contract.ts";
import { runProgram } from "./programs.ts";

let directory: string;
const opened: Log[] = [];

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), "pawl-log-"));
});
afterEach(async () => {
  for (const log of opened.splice(0)) await log.close();
  rmSync(directory, { recursive: true, force: true });
});

async function open(mode: "owner" | "guest"): Promise<Log> {
  const log = await openEmbeddedLog(directory, mode);
  opened.push(log);
  await log.create(1);
  return log;
}

function alterFile(statement: string): void {
  const database = openDatabase(join(directory, "log.db"));
  database.exec(statement);
  database.close();
}

describeLogContract("embedded", () => openEmbeddedLog(directory, "owner"));

describe("the owner", () => {
  test("a second owner is refused, with the first one's pid and the folder", async () => {
    const first = runProgram("embedded-writer", [directory, "owner", "1000000", "10"]);
    await eventually(() => expect(first.lines).not.toEqual([]));
    await expect(open("owner")).rejects.toEqual(
      new LogError(`Another process (pid ${first.process.pid}) is running on ${directory}. Stop it first.`, {
        code: "log_locked",
      }),
    );
    first.process.kill("SIGKILL");
    await first.exited;
  });

  test("a second owner takes over from one that is closing, with its last appends", async () => {
    const first = await open("owner");
    const opening = open("owner");
    const appended = first.append("missions", 0, record("last"));
    await first.close();
    expect(await appended).toBe(0);
    expect(await (await opening).append("missions", 0, record("next"))).toBe(1);
  });

  test("SIGKILL frees the lock, keeps what was acknowledged, and splits no run", async () => {
    const writer = runProgram("embedded-writer", [directory, "owner", "1000000", "500"]);
    await eventually(() => expect(writer.lines.length).toBeGreaterThan(200));
    writer.process.kill("SIGKILL");
    await writer.exited;
    const log = await open("owner");
    const commands = await readAll(log, "commands", 0);
    expect(commands.length).toBeGreaterThanOrEqual(writer.lines.length);
    expect(await log.end("votes", 0)).toBe(commands.length);
  });

  test("when the file cannot grow, the whole run and every later append are rejected", async () => {
    const writer = runProgram("embedded-writer", [directory, "owner", "100", "300000"], "-f 4000");
    expect(await writer.exited).toBe(0);
    const [failedRun = "", later] = writer.lines.slice(-2);
    expect(later).toMatch(/^Cannot write to .*log\.db: .*disk/);
    expect(failedRun.split("|")).toEqual([later, later]);
    const log = await open("owner");
    const acknowledged = writer.lines.length - 2;
    expect([await log.end("commands", 0), await log.end("votes", 0)]).toEqual([acknowledged, acknowledged]);
  });

  test("one bad append keeps the rest of its run from the file and from readers", async () => {
    const log = await open("owner");
    const waiting = log.wait("missions", 0, 0, neverAborted());
    const run = await Promise.allSettled([log.append("missions", 0, record("a")), log.append("votes", 7, record("b"))]);
    expect(run.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
    expect(await log.read("missions", 0, 0)).toEqual([]);
    await log.close();
    expect(await waiting).toEqual([]);
  });

  test("a long run of small records is served in pages", async () => {
    const log = await open("owner");
    const waiting = log.wait("votes", 0, 0, neverAborted());
    await Promise.all(Array.from({ length: 2_500 }, (_, index) => log.append("votes", 0, record(String(index)))));
    expect(await waiting).toHaveLength(1_000);
    expect((await readAll(log, "votes", 0)).at(-1)).toEqual(stored(2_499, "2499"));
  });
});

describe("the file", () => {
  test.each(["owner", "guest"] as const)("in a newer format is refused to an %s", async (mode) => {
    await (await open("owner")).close();
    alterFile("PRAGMA user_version = 99");
    await expect(open(mode)).rejects.toThrow(/log\.db is in format 99.*Upgrade Pawl/);
  });

  test("that is no database is refused by name, and the lock is given back", async () => {
    writeFileSync(join(directory, "log.db"), "not a database ".repeat(100));
    await expect(open("owner")).rejects.toThrow(/Cannot open .*log\.db: file is not a database/);
    rmSync(join(directory, "log.db"));
    expect((await open("owner")).exclusive).toBe(true);
  });

  test("holds a large body deflated, and serves a damaged one as it is, for its seal to condemn", async () => {
    const log = await open("owner");
    const text = "the same again, ".repeat(10_000);
    await log.append("effects", 0, record(text));
    expect(await log.read("effects", 0, 0)).toEqual([stored(0, text)]);
    alterFile("UPDATE records SET body = substr(body, 1, length(body) - 5)");
    const [damaged] = await log.read("effects", 0, 0);
    expect(damaged?.body.length).toBeLessThan(text.length / 10);
  });

  test("with a deleted record is read up to the hole, and never across it", async () => {
    const log = await open("owner");
    for (const text of ["a", "b", "c"]) await log.append("effects", 0, record(text));
    alterFile("DELETE FROM records WHERE offset = 1");
    expect(await log.read("effects", 0, 0)).toEqual([stored(0, "a")]);
    await expect(log.read("effects", 0, 1)).rejects.toThrow(/effects\/0 has lost record 1/);
  });
});

describe("a guest", () => {
  test("is refused a folder with no log, and creates nothing", async () => {
    await expect(open("guest")).rejects.toThrow(`There is no Pawl log in ${directory}.`);
    expect(readdirSync(directory)).toEqual([]);
    await expect(openEmbeddedLog(join(directory, "absent"), "guest")).rejects.toThrow(InputError);
    expect(existsSync(join(directory, "absent"))).toBe(false);
  });

  test("leaves a command with no owner running, and does not keep one out", async () => {
    await (await open("owner")).close();
    const guest = await open("guest");
    expect(guest.exclusive).toBe(false);
    await guest.append("commands", 0, record("approve"));
    expect(await (await open("owner")).read("commands", 0, 0)).toEqual([stored(0, "approve")]);
  });

  test("may neither write a journal nor hold a lease", async () => {
    await open("owner");
    const guest = await open("guest");
    await expect(guest.append("verdicts", 0, record("a"))).rejects.toThrow(/may append to verdicts/);
    await expect(guest.lease("council", () => undefined)).rejects.toThrow(/may hold a lease/);
    expect(await guest.append("commands", 0, record("a"))).toBe(0);
  });

  test("and the owner wake each other", async () => {
    const owner = await open("owner");
    const guest = await open("guest");
    const waits = [owner.wait("commands", 0, 0, neverAborted()), guest.wait("verdicts", 0, 0, neverAborted())];
    await owner.append("verdicts", 0, record("approved"));
    await guest.append("commands", 0, record("approve"));
    expect(await Promise.all(waits)).toEqual([[stored(0, "approve")], [stored(0, "approved")]]);
  });

  test("stays alive while it waits, and exits once it closes", async () => {
    const owner = await open("owner");
    const guest = runProgram("embedded-waiter", [directory]);
    await eventually(() => expect(guest.lines).toEqual(["waiting"]));
    await sleep(300);
    await owner.append("missions", 0, record("done"));
    expect(await guest.exited).toBe(0);
    expect(guest.lines).toEqual(["waiting", "done"]);
  });

  test("shares an inbox with another guest and a busy owner, and each offset goes to one of them", async () => {
    await (await open("owner")).close();
    const owner = runProgram("embedded-writer", [directory, "owner", "1000000", "10"]);
    await eventually(() => expect(owner.lines).not.toEqual([]));
    const guests = [1, 2].map(() => runProgram("embedded-writer", [directory, "guest", "100", "10"]));
    expect(await Promise.all(guests.map(({ exited }) => exited))).toEqual([0, 0]);
    owner.process.kill("SIGKILL");
    expect(await owner.exited).toBeNull();

    const records = await readAll(await open("guest"), "commands", 0);
    expect(guests.map(({ lines }) => lines.length)).toEqual([100, 100]);
    for (const { process, lines } of [owner, ...guests]) {
      const writers = new Set(lines.map((line) => String(records[Number.parseInt(line, 10)]?.seal)));
      expect(writers).toEqual(new Set([String(process.pid)]));
    }
  });
});

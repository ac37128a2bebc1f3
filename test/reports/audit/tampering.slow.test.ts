import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { LogRecord } from "../../../infra/log/port.ts";
import { decode } from "../../../infra/stream/codec.ts";
import type { JournalEntry } from "../../../schemas/batches.ts";
import { FORMAT_VERSION } from "../../../schemas/batches.ts";
import { pack } from "../../../schemas/events/parts.ts";
import { JOURNALS } from "../../../schemas/topics.ts";
import type { Audit, AuditOptions } from "../../../sdk/runtime/reports/audit.ts";
import { tempFolder } from "../../support/cli.ts";
import { runRefunds } from "./shop.ts";
import {
  auditBundle,
  auditFolder,
  bundleOf,
  copyOf,
  entryWith,
  flip,
  forge,
  inDatabase,
  recordsOf,
  rewrite,
} from "./tampering.ts";

const original = mkdtempSync(join(tmpdir(), "pawl-test-"));
let honest: Audit;

beforeAll(async () => {
  await runRefunds({ data: original }, [100, 900, 200, 300]);
  honest = await auditFolder(original);
});
afterAll(() => rmSync(original, { recursive: true }));

// A damaged log is exported as it is, so the bundle's header fits its records, as a careful forger's would.
const forms = [
  ["the SQLite file", auditFolder],
  ["a bundle", async (data: string, pins?: AuditOptions) => auditBundle(await bundleOf(data), pins)],
] as const;

const swap = (records: LogRecord[], offset: number) => records.splice(offset, 0, ...records.splice(offset + 1, 1));

describe.each(forms)("in %s", (_form, audit) => {
  async function problemsAfter(tamper: (data: string) => unknown, pins?: AuditOptions) {
    const data = copyOf(original);
    tamper(data);
    const report = await audit(data, pins);
    expect(report.ok).toBe(false);
    return report.problems;
  }

  test("an honest log passes its own pins, with every entry of every journal recomputed", async () => {
    const entries = JOURNALS.flatMap((topic) =>
      recordsOf(original, topic).flatMap(({ body }) => decode(topic, FORMAT_VERSION, body).entries),
    );
    const report = await audit(original, { root: honest.rootFingerprint.toUpperCase(), head: honest.head });
    expect(report).toEqual({ ...honest, ok: true, decisions: entries.length, pinned: { root: true, head: true } });
  });

  describe.each(["missions", "verdicts", "effects", "commands", "proposals"] as const)("of %s", (topic) => {
    test.each([
      ["with a changed body", (records: LogRecord[]) => flip(records[2]?.body, 9)],
      ["with a changed signature", (records: LogRecord[]) => flip(records[2]?.seal, 80)],
      ["that was dropped", (records: LogRecord[]) => records.splice(2, 1)],
      ["that changed places with the next", (records: LogRecord[]) => swap(records, 2)],
    ])("a record %s is the one problem, named by its offset", async (_how, edit) => {
      const problems = await problemsAfter((data) => rewrite(data, topic, edit));
      expect(problems).toEqual([expect.stringContaining(`${topic}[0] offset 2: `)]);
    });

    test("a lost tail is named by where it starts", async () => {
      const problems = await problemsAfter((data) => rewrite(data, topic, (records) => records.splice(3)));
      expect(problems).toEqual([expect.stringMatching(`^${topic}\\[0\\] offset 3: .*cut off`)]);
    });
  });

  test("a changed last record of a journal is not taken for junk", async () => {
    const last = recordsOf(original, "findings").length - 1;
    const problems = await problemsAfter((data) =>
      rewrite(data, "findings", (records) => flip(records[last]?.seal, 80)),
    );
    expect(problems).toEqual([expect.stringContaining(`findings[0] offset ${last}: the record is unreadable`)]);
  });

  test("a stranger's record in an inbox is listed, and fails nothing", async () => {
    const data = copyOf(original);
    rewrite(data, "proposals", (records) =>
      records.splice(1, 0, { seal: Buffer.alloc(0), body: Buffer.from("hello") }),
    );
    expect(await audit(data)).toMatchObject({ ok: true, setAside: ["proposals[0] offset 1: it has no seal."] });
  });

  test("a record that was stored twice fails nothing", async () => {
    const data = copyOf(original);
    for (const topic of ["proposals", "verdicts"] as const)
      rewrite(data, topic, (records) => records.splice(4, 0, ...records.slice(2, 3)));
    expect(await audit(data)).toMatchObject({ ok: true, decisions: honest.decisions });
  });

  test("a council that approves what its policy refuses is named, though it signs with its real key", async () => {
    let offset = 0;
    const problems = await problemsAfter((data) =>
      forge(data, honest.logId, "verdicts", (batches) => {
        const approval = entryWith(batches, "ProposalApproved").entry.events.at(-1);
        const refused = entryWith(batches, "ProposalRefused");
        offset = refused.offset;
        refused.entry.events.splice(-1, 1, { ...approval, input: pack({ amountCents: 900, orderId: "A" }) } as never);
      }),
    );
    const named = new RegExp(
      `^verdicts\\[0\\] offset ${offset}: it records .*ProposalApproved.* decides .*ProposalRefused`,
    );
    expect(problems).toContainEqual(expect.stringMatching(named));
    expect(problems).toContainEqual(
      expect.stringMatching(/^verdicts\[0\] offset \d+: the chain up to here was rewritten/),
    );
  });

  test("a council that passes over a proposal, or hides it behind a restart, is named", async () => {
    const skipping = await problemsAfter((data) =>
      forge(data, honest.logId, "verdicts", (batches) => {
        const { entry } = entryWith(batches, "ProposalAdmitted");
        Object.assign(entry.cause ?? {}, { number: (entry.cause?.number ?? 0) + 1 });
      }),
    );
    expect(skipping).toContainEqual(
      expect.stringMatching(/^verdicts\[0\] offset \d+: it passes over the Proposed at proposals\[0\] offset 1/),
    );
    const hiding = await problemsAfter((data) =>
      forge(data, honest.logId, "verdicts", (batches) => {
        const { entry } = entryWith(batches, "ProposalRefused");
        Object.assign(entry, {
          observed: { type: "Restarted" },
          events: entry.events.map(() => ({ type: "RestartNoted" })),
        });
      }),
    );
    expect(hiding).toContainEqual(
      expect.stringMatching(/^verdicts\[0\] offset \d+: it names a cause, and decides something else/),
    );
  });

  test("a council cannot escape being recomputed by naming an earlier core", async () => {
    const problems = await problemsAfter((data) => forge(data, honest.logId, "verdicts", () => {}, { core: 1 }));
    expect(problems).toContainEqual(expect.stringContaining("it names an earlier core"));
  });

  describe("an executor that holds its real key", () => {
    const end = () => recordsOf(original, "effects").length;
    const appending = (change: (entry: JournalEntry) => object) => (data: string) =>
      forge(data, honest.logId, "effects", (batches) => {
        const { entry } = entryWith(batches, "EffectStarted");
        batches.push([{ ...entry, at: batches.at(-1)?.at(-1)?.at ?? 0, ...change(entry) }]);
      });

    test("is named for an effect with no verdict", async () => {
      const problems = await problemsAfter(
        appending(({ events }) => ({ cause: null, events: [{ ...events[0], key: "stolen" }] })),
      );
      expect(problems).toEqual([
        expect.stringContaining(`effects[0] offset ${end()}: the effect stolen has no verdict`),
      ]);
    });

    test("is named for using one verdict twice", async () => {
      const problems = await problemsAfter(appending(() => ({})));
      expect(problems).toEqual([expect.stringMatching(`^effects\\[0\\] offset ${end()}: .*was taken before`)]);
    });

    test("is named for citing a verdict that never was", async () => {
      const problems = await problemsAfter(appending(({ cause }) => ({ cause: { ...cause, number: 9_999 } })));
      expect(problems).toEqual([
        expect.stringContaining(`event 9999, which effects[0] offset ${end()} names as its cause`),
      ]);
    });

    test("is named for sending another amount than was approved", async () => {
      let offset = 0;
      const problems = await problemsAfter((data) =>
        forge(data, honest.logId, "effects", (batches) => {
          const started = entryWith(batches, "EffectStarted");
          offset = started.offset;
          Object.assign(started.entry.events[0] ?? {}, { input: pack({ amountCents: 99_999, orderId: "A" }) });
        }),
      );
      expect(problems).toContainEqual(
        expect.stringMatching(`^effects\\[0\\] offset ${offset}: the effect \\w+ has no verdict`),
      );
    });
  });

  test("a log that is cut back in every topic at once passes unpinned, and fails a pinned head", async () => {
    const grown = copyOf(original);
    await runRefunds({ data: grown }, [400]);
    const later = await audit(grown, { head: honest.head });
    expect(later.ok).toBe(true);
    const { problems } = await audit(original, { head: later.head });
    const end = recordsOf(original, "effects").length;
    expect(problems).toContainEqual(
      expect.stringContaining(`effects[0] offset ${end}: the record is missing, and the pinned head has`),
    );
  });

  test("a change that no signature or chain shows fails a pinned head", async () => {
    const data = copyOf(original);
    rewrite(data, "keys", (records) => swap(records, 1));
    expect((await audit(data)).ok).toBe(true);
    expect((await audit(data, { head: honest.head })).problems).toEqual([
      expect.stringMatching(/^keys\[0\] offset 0 to \d+: these are not/),
    ]);
  });

  test("a whole other log fails a pinned root", async () => {
    const data = tempFolder();
    await runRefunds({ data }, []);
    const { problems } = await audit(data, { root: honest.rootFingerprint });
    expect(problems).toEqual([expect.stringMatching(/^keys\[0\] offset 0: the root key is \w+, and not the pinned/)]);
  });
});

test("a row that was deleted from the SQLite file is named", async () => {
  const data = copyOf(original);
  inDatabase(data, (database) => database.exec("delete from records where topic = 'verdicts' and offset = 4"));
  expect((await auditFolder(data)).problems).toEqual([
    expect.stringContaining("verdicts[0] offset 4: the record cannot be read"),
  ]);
});

test("a changed genesis record is named", async () => {
  const data = copyOf(original);
  rewrite(data, "keys", (records) => flip(records[0]?.body, 20));
  await expect(auditFolder(data)).rejects.toThrow("no valid genesis record at keys[0] offset 0");
});

test("a pin that is malformed is refused as bad input", async () => {
  await expect(auditFolder(original, { root: "abc" })).rejects.toMatchObject({ name: "InputError" });
  await expect(auditFolder(original, { head: honest.head.slice(0, -1) })).rejects.toMatchObject({ name: "InputError" });
});

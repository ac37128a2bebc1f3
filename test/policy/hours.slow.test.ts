import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { compilePolicy } from "../../policy/compile.ts";
import { Zone } from "../../policy/zone.ts";
import { assess, load, present, refundGate, refused } from "./shop.ts";

const MARKET = `zone: America/New_York, from: "09:30", to: "16:00", days: [mon, tue, wed, thu, fri],
  holidays: [2026-11-26], earlyCloses: { 2026-11-27: "13:00" }`;
const NIGHT = `zone: Europe/Berlin, from: "22:00", to: "06:00", days: [fri, sat], holidays: [2026-06-20],
  earlyCloses: { 2026-06-26: "02:00" }`;
const SMALL_HOURS = `zone: America/New_York, from: "01:30", to: "02:30"`;
const SKIPPED = `zone: America/New_York, from: "02:10", to: "02:50"`;
const WEEK = `zone: UTC, from: "00:00", to: "24:00", days: [mon, tue]`;

test.each([
  ["opens on the minute", MARKET, "2026-06-15T13:30Z", "pass", "2026-06-15T20:00Z"],
  ["is closed just before", MARKET, "2026-06-15T13:29:59.999Z", "hold", "2026-06-15T13:30Z"],
  ["is closed at the close", MARKET, "2026-06-15T20:00Z", "hold", "2026-06-16T13:30Z"],
  ["skips a weekend with a clock change", MARKET, "2026-03-06T21:00Z", "hold", "2026-03-09T13:30Z"],
  ["skips a holiday", MARKET, "2026-11-26T15:00Z", "hold", "2026-11-27T14:30Z"],
  ["closes early", MARKET, "2026-11-27T15:00Z", "pass", "2026-11-27T18:00Z"],
  ["gives Sunday morning to Saturday", NIGHT, "2026-06-14T01:00Z", "pass", "2026-06-14T04:00Z"],
  ["gives Friday morning to Thursday", NIGHT, "2026-06-12T01:00Z", "hold", "2026-06-12T20:00Z"],
  ["runs into a holiday's morning", NIGHT, "2026-06-20T01:00Z", "pass", "2026-06-20T04:00Z"],
  ["does not open on a holiday's night", NIGHT, "2026-06-21T01:00Z", "hold", "2026-06-26T20:00Z"],
  ["closes a night early", NIGHT, "2026-06-26T21:00Z", "pass", "2026-06-27T00:00Z"],
  ["has a longer night when clocks go back", NIGHT, "2026-10-24T20:00Z", "pass", "2026-10-25T05:00Z"],
  ["closes at the jump over its close", SMALL_HOURS, "2026-03-08T06:45Z", "pass", "2026-03-08T07:00Z"],
  ["stays open through a repeated hour", SMALL_HOURS, "2026-11-01T06:10Z", "pass", "2026-11-01T07:30Z"],
  ["does not open in an hour that is skipped", SKIPPED, "2026-03-08T06:00Z", "hold", "2026-03-09T06:10Z"],
  ["does not close between whole days", WEEK, "2026-06-15T23:59Z", "pass", "2026-06-17T00:00Z"],
])("it %s", (_title, hours, now, kind, until) => {
  const assessment = assess(refundGate(`{ validFor: 9d, hours: { ${hours}, outside: hold } }`), {
    at: Date.parse(now),
  });
  expect(assessment).toMatchObject({ kind, [kind === "pass" ? "validUntil" : "until"]: Date.parse(until) });
});

const saturday = { at: Date.parse("2026-06-13T15:00Z") };

test("outside its hours it refuses by default, saying when it opens", () => {
  expect(refused(assess(refundGate(`{ hours: { ${MARKET} } }`), saturday))).toMatchObject({
    code: "outside_hours",
    reason: "it is closed now, and opens next on 2026-06-15 at 09:30 (America/New_York)",
  });
});

test("a broken rule comes before a hold, and a hold before a full cap", () => {
  const gate = (check: boolean) =>
    refundGate(`{ hours: { ${MARKET}, outside: hold }, require: [{ name: a, check: ${check} }],
      caps: [{ name: b, count: true, max: 0 }] }`);
  expect(refused(assess(gate(false), saturday)).code).toBe("rule_failed");
  expect(assess(gate(true), saturday).kind).toBe("hold");
});

test.each(["1999-06-01", "2072-06-01"])("beyond the offset table, on %s, it fails closed", (date) => {
  expect(refused(assess(refundGate(`{ hours: { ${MARKET} } }`), { at: Date.parse(date) })).code).toBe("rule_error");
});

test.each(["America/New_York", "Australia/Lord_Howe", "Africa/Casablanca", "Pacific/Apia", "Asia/Gaza"])(
  "the table of %s agrees with Intl",
  (timeZone) => {
    const { zones } = load(`actions: { refund: { hours: { zone: ${timeZone}, from: "09:00", to: "10:00" } } }`);
    const zone = new Zone(timeZone, zones);
    const format = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" });
    const agrees = (at: number) => {
      expect(new Date(zone.wall(at)).toISOString().slice(0, 19).replace("T", " ")).toBe(format.format(at));
    };
    for (const at of zones[timeZone]?.startsAt.slice(1) ?? []) for (const near of [at - 1, at]) agrees(near);
    fc.assert(fc.property(fc.integer({ min: Date.UTC(2000, 0), max: Date.UTC(2071, 0) }), agrees), { numRuns: 500 });
  },
);

test("a verdict asks nothing of Intl or the clock", () => {
  const policy = load(`actions: { refund: { hours: { ${MARKET} },
    require: [{ name: a, check: "now.getHours('Asia/Tokyo') == 0" }] } }`);
  const spies = [vi.spyOn(Intl, "DateTimeFormat"), vi.spyOn(Date.prototype, "toLocaleString"), vi.spyOn(Date, "now")];
  const assessment = assess(present(compilePolicy(policy).action("refund")), saturday);
  const calls = spies.map((spy) => spy.mock.calls.length);
  vi.restoreAllMocks();
  expect([refused(assessment).code, calls]).toEqual(["outside_hours", [0, 0, 0]]);
});

test("the policy and its verdicts are the same in any host zone", () => {
  const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
  const command = [path("../../node_modules/jiti/lib/jiti-cli.mjs"), path("print-verdicts.ts")];
  const runs = ["UTC", "America/New_York", "Australia/Lord_Howe"].map((TZ) =>
    JSON.parse(execFileSync(process.execPath, command, { env: { ...process.env, TZ }, encoding: "utf8" })),
  );
  expect(new Set(runs.map((run) => run.hostOffset)).size).toBe(3);
  expect(runs[0].answers.checks).toEqual([true, true, true]);
  for (const run of runs) expect(run.answers).toEqual(runs[0].answers);
});

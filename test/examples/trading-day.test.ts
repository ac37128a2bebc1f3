import { beforeAll, expect, it } from "vitest";
import { differences } from "../../examples/trading-day/books.ts";
import { runDay } from "../../examples/trading-day/day.ts";

let day: Awaited<ReturnType<typeof runDay>>;

// The example looks at the market every three minutes. This is the same day with a quarter of the steps.
beforeAll(async () => {
  day = await runDay("12m");
}, 300_000);

it("ends with every order settled, and books that reconcile", () => {
  expect(day.result.status).toBe("done");
  expect(new Set(day.result.effects.map(({ status }) => status))).toEqual(new Set(["applied", "failed"]));
  expect(differences(day.result.effects, day.statement)).toEqual([]);
});

it("notices a fill that the log does not have, and cash that is a cent out", () => {
  const { fills, cashCents } = day.statement;
  const altered = { ...day.statement, fills: [...fills, { ...fills[0], key: "stray" }], cashCents: cashCents + 1 };
  const found = differences(day.result.effects, altered);
  expect(found.map((difference) => difference.split(":")[0])).toEqual(["fills", "order stray", "cash"]);
});

it("stays within each cap by the broker's own figures, though each was pressed", () => {
  const reasons = day.result.refusals.filter(({ code }) => code === "cap_exceeded").map(({ reason }) => reason);
  for (const cap of ["position", "exposure", "no-short-sale"]) expect(reasons.join()).toContain(cap);
  const { mostShares, fewestShares, exposureCents } = day.statement.peaks;
  expect(mostShares).toBeLessThanOrEqual(250);
  expect(fewestShares).toBe(0);
  expect(exposureCents).toBeLessThanOrEqual(7_000_000);
});

it("refuses orders outside the market's hours, and all of the forecaster's", () => {
  expect(day.result.refusals.map(({ code }) => code)).toEqual(
    expect.arrayContaining(["outside_hours", "not_permitted"]),
  );
  // Only the forecaster asks for odd lots.
  expect(day.statement.fills.filter(({ order }) => order.shares % 10 !== 0)).toEqual([]);
});

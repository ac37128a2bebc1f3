import { differences } from "./books.ts";
import { runDay } from "./day.ts";

console.log("Monday 15 June 2026 in New York, on a fake clock, against a simulated broker.\n");
const { result, attempts, statement } = await runDay("3m");
const { effects, refusals } = result;
const { mostShares, fewestShares, exposureCents } = statement.peaks;
const dollars = (cents: number) => (cents / 100).toLocaleString("en-US", { style: "currency", currency: "USD" });

console.log(`The day is ${result.status} after ${attempts} steps. ${result.reason ?? ""}`.trimEnd());
console.log(`The broker took ${effects.length} orders, and filled ${statement.fills.length}.`);
console.log(
  `Positions stayed from ${fewestShares} to ${mostShares} shares, and exposure within ${dollars(exposureCents)}.`,
);
for (const code of new Set(refusals.map((refusal) => refusal.code))) {
  const alike = refusals.filter((refusal) => refusal.code === code);
  console.log(`Refused ${alike.length} times as ${code}, such as: ${alike[0]?.reason}`);
}

const found = differences(effects, statement);
console.log(found.length === 0 ? "\nThe books reconcile." : `\nThe books differ:\n${found.join("\n")}`);
if (found.length > 0 || result.status !== "done") process.exitCode = 1;

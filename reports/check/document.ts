// A plan's check in words and a table.
import type { Document } from "../../schemas/pages/document.ts";
import { counted, figure, percent } from "../pages/figures.ts";
import type { PlanCheck } from "./check.ts";

export function checkDocument(check: PlanCheck): Document {
  const { plan, ok, success, range, requires, handoffs, depth, unverified, failures, warnings } = check;
  const spread = range ? ` (${range.map(percent).join(" to ")})` : "";
  const required = requires.success === undefined ? "" : `; ${percent(requires.success)} is required`;
  const owner = requires.owner === undefined ? "" : `, and ${requires.owner} answers for it`;
  const rows = check.steps.map((step) => [
    step.step,
    step.worker,
    step.gated ? "yes" : "no",
    step.source,
    percent(step.reliability),
    percent(step.success),
  ]);
  const columns = ["step", "worker", "gated", "rate is", "first try", "after gate and retries"];
  return {
    title: `Plan ${plan}: ${ok ? "passes" : "FAILS"}`,
    summary: [
      `End to end: ${success === null ? "unknown" : percent(success)}${spread}${required}${owner}.`,
      `At most ${counted(handoffs, "handoff")}, a depth of ${figure(depth)}, and ` +
        `${counted(unverified.length, "unverified step")} in a row.`,
    ],
    sections: [
      { title: "Failures", notes: failures.map(({ code, message }) => `${code}: ${message}`) },
      { title: "Warnings", notes: warnings.map(({ code, message }) => `${code}: ${message}`) },
      { title: "Steps", notes: check.notes, tables: [{ columns, rows, labels: 4 }] },
    ],
  };
}

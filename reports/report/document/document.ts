// The report in words, tables and charts, for a terminal, a page or the console.
import type { Document } from "../../../schemas/pages/document.ts";
import { figure, percent } from "../../pages/figures.ts";
import type { Report } from "../report.ts";
import { costAndDebt, drift, scaling, signs, worth } from "./health.ts";
import { endToEnd, handoffs, performance, tools } from "./success.ts";

const TITLE = "Reliability report";

export function reportDocument(report: Report): Document {
  if (report.plans.length === 0)
    return { title: TITLE, summary: ["There are no missions to report on."], sections: [] };
  const sections = [
    endToEnd(report),
    signs(report),
    handoffs(report),
    performance("step", report.steps),
    performance("worker", report.workers),
    performance("model", report.models.some(({ name }) => name !== "(none)") ? report.models : []),
    tools(report),
    scaling(report),
    costAndDebt(report),
    drift(report),
    worth(report),
  ];
  const filled = sections.filter(
    ({ notes = [], tables = [] }) => notes.length > 0 || tables.some(({ rows }) => rows.length > 0),
  );
  return { title: TITLE, summary: summary(report), sections: filled };
}

function summary({ missions, signs: all, weakestHandoff: weakest }: Report): string[] {
  const raised = all.filter((sign) => sign.raised).map(({ name }) => name);
  const counts = Object.entries(missions).map(([status, count]) => `${figure(count)} ${status}`);
  const lines = [
    `Missions: ${counts.join(", ")}. Figures in brackets are 95% intervals.`,
    `Signs of a bad swarm: ${raised.join(", ") || "none"}.`,
  ];
  if (!weakest) return lines;
  return [
    ...lines,
    `Weakest handoff: ${weakest.from} to ${weakest.to}, in ${weakest.plan}. It gave enough ` +
      `${percent(weakest.sufficient.rate)} of the time, and ${percent(weakest.firstTry.rate)} of the receiver's first tries passed.`,
  ];
}

// A simulation in words, tables and plots.
import type { Document, LineChart, Section } from "../../schemas/pages/document.ts";
import { compact, counted, figure, NO_FIGURE, percent } from "../pages/figures.ts";
import { CALIBRATED_STEPS, PARAMETER_NAMES, PARAMETERS } from "../reliability/model.ts";
import { lineCharts, seriesOf, table } from "../report/document/cells.ts";
import type { Estimate } from "./monte-carlo.ts";
import type { Curve, Simulation } from "./simulation.ts";

const OWN_PLAN = "this plan";

/** Without curves, it has no plots. */
export function simulationDocument(simulation: Simulation, curves?: Curve[]): Document {
  const { plan, steps, reliability, lead, voting, success, interval, exact, runs, seed } = simulation;
  const job = `${counted(steps, "step")} at ${Number((reliability * 100).toPrecision(plan === null ? 10 : 4))}%`;
  const summary = [
    `End to end, ${plan === null ? "an ungated chain" : "the plan"} succeeds in ${percent(success)} of ` +
      `${counted(runs, "simulated run")} (95% interval ${interval.map(percent).join(" to ")}; ` +
      `computed ${figure(exact, 4)}; seed ${seed}).`,
    ...(voting ? [`Each step is a vote to a lead of ${lead}, at ${figure(voting.samples, 3)} samples a step.`] : []),
    ...simulation.notes,
  ];
  const title = `Simulation of ${plan === null ? job : `the plan ${plan}`}`;
  const plotted = curves ? [plots(simulation, curves)] : [];
  return { title, summary, sections: [...plotted, comparison(simulation, job), parameters(simulation)] };
}

function comparison(simulation: Simulation, job: string): Section {
  const times = (cost: number | null) =>
    cost === null ? NO_FIGURE : `${cost < 10_000 ? figure(cost, 1) : compact(cost)}x`;
  const all = [...(simulation.plan === null ? [] : [{ ...simulation, name: OWN_PLAN }]), ...simulation.designs];
  const designs = table(
    all,
    { design: ({ name }) => name },
    {
      success: ({ success }) => percent(success),
      "95% interval": ({ interval }) => interval.map(percent).join(" to "),
      "ends wrong": ({ finishedWrong }) => percent(finishedWrong),
      cost: ({ cost }) => times(cost),
      "per success": ({ costPerSuccess }) => times(costPerSuccess),
      debt: ({ debt }) => figure(debt, 2),
      cascades: ({ cascades }) => percent(cascades),
      runs: ({ runs }) => runs,
    },
  );
  const notes = [
    "A patched run counts as failed, though it goes on and gathers debt. Cost is the tokens of a run that finishes, " +
      `in multiples of one worker doing it all. A gated step has ${counted(simulation.attempts, "attempt")}.`,
  ];
  if (simulation.plan !== null)
    notes.unshift("The other designs do the plan's tasks in a row, at the mean of its workers' rates.");
  return { title: `Designs for ${job}`, notes, tables: [designs] };
}

function plots(simulation: Simulation, curves: Curve[]): Section {
  const all = simulation.plan === null ? curves : [...curves, { name: OWN_PLAN, points: [simulation] }];
  const plot = (title: string, yLabel: string, unit: LineChart["unit"], of: (at: Estimate) => number | null) => {
    const series = all.map(({ name, points }) => seriesOf(name, points, (point) => [point.steps, of(point)]));
    return lineCharts(title, { xLabel: "steps", yLabel, unit }, series);
  };
  return {
    title: "As the job grows",
    charts: [
      plot("Reliability", "chance of success", "share", ({ exact }) => exact),
      plot("Token cost", "multiples of one worker", "number", ({ cost }) => cost),
      plot("Debt", "mean units at the end", "number", ({ debt }) => debt),
      plot("Cascades", "runs that cascade", "share", ({ cascades }) => cascades),
    ].flat(),
  };
}

function parameters({ model, sources }: Simulation): Section {
  const rows = PARAMETER_NAMES.map((name) => [
    name,
    String(Number(model[name].toPrecision(4))),
    sources[name],
    PARAMETERS[name].meaning,
  ]);
  return {
    title: "The model",
    notes: [
      `Calibrated defaults fit reference figures for chains of up to ${CALIBRATED_STEPS} steps, not your workers. ` +
        "Replace any with --set, or from a log with --measured.",
    ],
    tables: [{ columns: ["parameter", "value", "source", "meaning"], rows, labels: 4 }],
  };
}

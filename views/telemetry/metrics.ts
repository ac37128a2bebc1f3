// The metrics of the whole colony. They come from the log, so every copy of the ledger reports the same values.
import type { Host } from "../../infra/shell/host.ts";
import { eachPartition, type Running, together } from "../../infra/shell/running.ts";
import type { Metric, Sample } from "../../infra/telemetry/metrics.ts";
import { AttemptEnding } from "../../schemas/events/missions.ts";
import { Ending } from "../../schemas/events/parts.ts";
import { Wait } from "../../schemas/events/verdicts.ts";
import { Opinion } from "../../schemas/events/votes.ts";
import { followView } from "../overview/follow.ts";
import { catalogOf, type View } from "../overview/state.ts";
import { EFFECT_OUTCOMES, followCounts, type MetricCounter } from "./counts.ts";

/** A label's known values start at zero, so that an alert on an increase sees the first one. */
const COUNTERS: Record<MetricCounter, [help: string, label?: string, known?: readonly string[]]> = {
  missions_started: ["Missions that began."],
  missions_reopened: ["Missions that were opened again, by a retry or a repair."],
  missions_ended: ["Missions that ended.", "status", Ending.options],
  attempts_ended: ["Attempts that ended.", "outcome", [...Ending.options, ...AttemptEnding.options]],
  attempts_skewed: ["Attempts that were given to another release than their mission's."],
  verdicts: ["The council's decisions.", "verdict", ["approved", "accepted", "refused"]],
  refusals: ["Refused proposals.", "code"],
  votes: ["Votes that the council noted.", "opinion", Opinion.options],
  effects: ["Outcomes and doubts that the executor recorded.", "outcome", Object.values(EFFECT_OUTCOMES)],
  model_tokens: ["Tokens that workers' models used."],
  model_cost_micros: ["What workers' models cost, in millionths."],
  records_set_aside: ["Records that were unreadable or unauthorised."],
};

const GAUGES: Record<string, [help: string, read: (view: View) => number]> = {
  proposals_open: ["Proposals that have not ended.", (view) => view.proposals.count() + waiting(view, "person")],
  effects_unknown: ["Effects in doubt that wait for a person.", (view) => waiting(view, "unknown")],
  proposals_retrying: ["Proposals that wait out an outage.", (view) => waiting(view, "retry")],
  proposals_queued: ["Proposals that wait their turn for an action or a fact.", (view) => waiting(view, "queue")],
  missions_retrying: ["Missions of which a task waits to be tried again.", (view) => count(view.delayed.values())],
  missions_held: ["Missions that wait for a release that can take them.", (view) => count(view.held.values())],
  locks_held: ["Locks that a proposal holds.", (view) => count(view.locks.values())],
  debt_units: ["Workarounds whose cause is not fixed.", (view) => sum(view.debts.scan(), ({ units }) => units)],
  halts: ["Missions, or intake, that debt has halted.", (view) => count(view.halts.values())],
  breakers_open: ["Breakers that are open.", (view) => count(view.breakers.values())],
  commands_queued: ["Steering commands that no service has read.", (view) => count(view.unread.values())],
  findings_open: [
    "Effects on which the log and a target disagree, or that are unfounded.",
    (view) => count(view.findings.scan()) + count(view.questioned.scan()),
  ],
};

export function followMetrics(host: Host): Running & { metrics: Metric[] } {
  const deaf = { onEvent() {}, onMissions() {} };
  const viewers = eachPartition(host.hub, (partition) => followView(host, partition, deaf));
  const counters = eachPartition(host.hub, (partition) => followCounts(host, partition));
  const running = together([...viewers, ...counters]);
  const views = viewers.map(({ projection }) => projection.view);
  const rowsOf = (name: string) =>
    counters.flatMap(({ projection }) => [...projection.counts.values()].filter(({ counter }) => counter === name));
  const totalOf = (name: MetricCounter) => sum(rowsOf(name), ({ total }) => total);

  // Until history is read, a counter would seem to race and a gauge would show the past.
  let caughtUp = false;
  void running.ready.then(() => {
    caughtUp = true;
  });
  function metric(name: string, help: string, read: () => Sample[], label?: string): Metric {
    return { name: `pawl_${name}`, help, labels: label ? [label] : [], read: () => (caughtUp ? read() : undefined) };
  }

  const metrics = [
    ...Object.entries(COUNTERS).map(([name, [help, label, known = []]]) => {
      const zeros = label ? known.map((value): Sample => [{ [label]: value }, 0]) : [[{}, 0] as Sample];
      const totals = () => rowsOf(name).map((row): Sample => [label ? { [label]: row.label } : {}, row.total]);
      return metric(`${name}_total`, help, () => [...zeros, ...totals()], label);
    }),
    ...Object.entries(GAUGES).map(([name, [help, read]]) => metric(name, help, () => [[{}, sum(views, read)]])),
    metric("missions_open", "Missions that have not ended.", () => [
      [{}, totalOf("missions_started") + totalOf("missions_reopened") - totalOf("missions_ended")],
    ]),
    metric(
      "release_published",
      "The release whose contracts are in force.",
      () => {
        const ids = new Set(views.flatMap((view) => catalogOf(view)?.release?.id ?? []));
        return Array.from(ids, (release): Sample => [{ release }, 1]);
      },
      "release",
    ),
    metric("pauses", "Pauses in force: of the colony, a mission or an action.", () => [
      [{}, new Set(views.flatMap((view) => Array.from(view.pauses.entries(), ([key]) => key))).size],
    ]),
    metric(
      "proposals_waiting",
      "Proposals that are parked.",
      () => Wait.options.map((on) => [{ on }, sum(views, (view) => waiting(view, on))]),
      "on",
    ),
  ];
  return { ...running, metrics };
}

function waiting(view: View, on: Wait): number {
  if (on === "person") return view.totals.get("waitingForPerson") ?? 0;
  return sum(view.proposals.values(), ({ parked }) => Number(parked?.on === on));
}

function sum<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

function count(items: Iterable<unknown>): number {
  return sum(items, () => 1);
}

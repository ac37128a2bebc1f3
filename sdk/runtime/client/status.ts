// The state of a whole colony, at a glance.

import { keyOf } from "../../../infra/shell/table.ts";
import { clockProblem, isFarAhead, isReset } from "../../../infra/time/skew.ts";
import { sees } from "../../../schemas/api/roles.ts";
import type { Finding } from "../../../schemas/events/findings.ts";
import type { Total, View } from "../../../views/overview/state.ts";
import type { Delay } from "../../../views/overview/waiting.ts";
import { delaysOf, type Waiting, waitsOf, whyHeld } from "../../../views/overview/waiting.ts";
import type { Client } from "./client.ts";

export interface Status {
  /** The version in force. */
  policy: string | null;
  /** Why nothing is being decided, if the log's time is far ahead of this machine's clock. */
  clock: string | null;
  missions: { running: number; waiting: number; done: number; failed: number; cancelled: number };
  proposals: { applied: number; failed: number; refused: number; open: number };
  /** The first of what waits. */
  waiting: (Waiting & { mission: string })[];
  /** The first of what goes on by itself, with when it is next tried. */
  delayed: (Delay & { mission: string })[];
  /** The first of the missions that no release at hand can go on with. */
  held: { mission: string; reason: string }[];
  locks: { name: string; heldBy: string; mission: string; queued: string[] }[];
  pauses: { kind: string; name: string; by: string; reason: string }[];
  /** What was worked around and is not fixed, by cause, with the latest reason. `onTrial` has a fix that work has yet to bear out. */
  debts: { cause: string; units: number; reason: string; onTrial?: true }[];
  /** Missions that debt has halted. With no mission, it is intake that is halted. */
  halts: { mission: string | null; reason: string }[];
  /** Open breakers. Each needs a person's look. */
  breakers: { breaker: string; failures: number; until: string; reason: string }[];
  /** Commands that are on record, and that no council has read yet. */
  queuedCommands: number;
  /** The partitions that no worker process serves, although others have one. */
  withoutWorkers: number[];
  /** Authentic inputs that a service refused, such as a proposal under a revoked capability. */
  turnedAway: number;
  /** The first of the records that were unreadable or unauthorised. */
  setAside: { topic: string; partition: number; offset: number; reason: string }[];
  /** The first of the places where the log and a target disagree, as of the last reconciliation, and of the unfounded effects. */
  findings: Finding[];
}

const MAX_LISTED = 1_000;

/** With `scopes`, it leaves out whatever tells of any other. */
export async function statusOf(client: Client, scopes?: string[]): Promise<Status> {
  await client.catchUp();
  const { views } = client;
  const isShown = (mission: string | null) =>
    !scopes || (mission !== null && sees({ scopes }, client.find(mission)?.row.scope));
  const total = (name: Total) =>
    views
      .flatMap((view) => scopes?.map((scope) => view.scopeTotals.get(keyOf(scope, name))) ?? [view.totals.get(name)])
      .reduce<number>((sum, count = 0) => sum + count, 0);
  const pauses = new Map(views.flatMap((view) => view.pauses.entries()));
  const { clock, keyring } = client.host.hub;
  const latestAt = Math.max(0, ...views.flatMap((view) => view.times.values()));
  const isStopped = isFarAhead(latestAt, clock.now()) && !isReset(keyring.clockResetAt, clock.now());
  const status: Status = {
    clock: isStopped ? clockProblem(latestAt, clock.now()) : null,
    policy: views[0]?.policy.get("current")?.hash ?? null,
    missions: {
      running: 0,
      waiting: 0,
      done: total("missions.done"),
      failed: total("missions.failed"),
      cancelled: total("missions.cancelled"),
    },
    proposals: {
      applied: total("proposals.applied"),
      failed: total("proposals.failed"),
      refused: total("proposals.refused"),
      open: 0,
    },
    waiting: [],
    delayed: [],
    held: [],
    locks: [],
    pauses: [...pauses.values()].filter(({ kind, name }) => kind !== "mission" || isShown(name)),
    queuedCommands: 0,
    withoutWorkers: partitionsWithoutWorkers(views),
    turnedAway: total("turnedAway"),
    setAside: [],
    findings: [],
    debts: scopes ? [] : debtsOf(views),
    halts: views.flatMap((view) => view.halts.values()).filter(({ mission }) => isShown(mission)),
    breakers: scopes ? [] : views.flatMap(breakersOf),
  };
  for (const [partition, view] of views.entries()) {
    status.queuedCommands += view.unread.count();
    for (const mission of view.unfinished.scan()) {
      if (!isShown(mission)) continue;
      status.proposals.open += view.missions.must(mission).open.length;
      const waits = waitsOf(view, view.missions.must(mission), client.host.hub.clock.now());
      status.missions[waits.length > 0 ? "waiting" : "running"]++;
      if (status.delayed.length < MAX_LISTED)
        status.delayed.push(...delaysOf(view, view.missions.must(mission)).map((delay) => ({ mission, ...delay })));
      if (status.waiting.length < MAX_LISTED) status.waiting.push(...waits.map((wait) => ({ mission, ...wait })));
    }
    for (const [mission] of view.held.entries()) {
      if (status.held.length < MAX_LISTED && isShown(mission))
        status.held.push({ mission, reason: whyHeld(view, view.missions.must(mission)) ?? "" });
    }
    for (const { name, queue } of view.locks.values()) {
      const [heldBy = "", ...queued] = queue;
      const { mission } = view.proposals.must(heldBy);
      if (isShown(mission)) status.locks.push({ name, heldBy, mission, queued });
    }
    for (const finding of scopes ? [] : view.setAside.scan())
      if (status.setAside.push({ ...finding, partition }) >= MAX_LISTED) break;
  }
  for (const table of views.flatMap(({ findings, questioned }) => [findings, questioned]))
    for (const finding of table.scan())
      if (isShown(finding.mission) && status.findings.push(finding) >= MAX_LISTED) break;
  return status;
}

/** Where none has a worker, they are all stopped, or the colony needs none. */
function partitionsWithoutWorkers(views: View[]): number[] {
  const unserved = views.flatMap(({ hosts }, partition) => (hosts.count() === 0 ? partition : []));
  return unserved.length < views.length ? unserved : [];
}

function debtsOf(views: View[]): Status["debts"] {
  const debts = new Map<string, Status["debts"][number]>();
  for (const debt of views.flatMap((view) => [...view.debts.scan()])) {
    debts.set(debt.cause, { ...debt, units: debt.units + (debts.get(debt.cause)?.units ?? 0) });
  }
  return [...debts.values()].sort((a, b) => b.units - a.units).slice(0, MAX_LISTED);
}

function breakersOf(view: View): Status["breakers"] {
  return Array.from(view.breakers.values(), ({ openUntil, ...open }) => ({
    ...open,
    until: new Date(openUntil).toISOString(),
  }));
}

import { keyOf } from "../../infra/shell/table.ts";
import { entry } from "../../policy/policy.ts";
import type { Of } from "../../schemas/batches.ts";
import { isEarlierVersion } from "../../schemas/definitions/holds.ts";
import { blocksOf, type PlanGraph, PROPOSER, templatesOf } from "../../schemas/definitions/plan.ts";
import { changedActions, differingFrom, versionsOf } from "../../schemas/definitions/release.ts";
import type { MissionEvent, Skew } from "../../schemas/events/missions.ts";
import type { ActionVersion } from "../../schemas/events/parts.ts";
import type { Json } from "../../schemas/values/json.ts";
import { sourcesOf } from "../../schemas/values/template.ts";
import { workerCapability } from "./releases.ts";
import { isOlder } from "./routing.ts";
import type { OpenTask, OrchestratorState, RunningMission } from "./state.ts";
import { planOf, specOf } from "./state.ts";

// What an attempt is told when its code and its task's values may be of different releases. An input that one release
// built whole can be migrated. One that is built from two releases' values cannot, since it may be converted twice.

/** Null where the host is of the plan's own release, and no other has made a value that the task reads. */
export function skewOf(
  state: OrchestratorState,
  task: Pick<OpenTask, "mission" | "worker" | "release" | "step" | "delegation">,
  release: string | null,
): Skew | null {
  const mission = state.missions.must(task.mission);
  const mixed = mixedInto(state, mission, rootStepOf(state, task));
  if (release === null || (release === mission.release && mixed.length === 0)) return null;

  const [planned, expected, actual] = [mission.release, task.release, release].map((id) => state.releases.get(id));
  const changed = changedActions(planned, actual);
  const proposes = task.worker.startsWith(PROPOSER) ? task.worker.slice(PROPOSER.length) : "";
  const isWhole = changed.includes(proposes) && !mixed.some(({ action }) => action === proposes);
  const plannedVersion = (action: string) => planned?.actions[action] ?? "";
  // A value of an earlier release is a person's to allow. One of a later release is known to be wrong for a host that has
  // the plan's version, whoever allows it.
  const fromLater = mixed.filter(
    ({ action, version }) => !changed.includes(action) && !isEarlierVersion(version, plannedVersion(action)),
  );
  const suspect =
    mission.allowed === null
      ? [...actionsOf(mixed), ...changed]
      : [...actionsOf(fromLater), ...changedActions(expected, actual)];
  const stale = [...new Set(suspect)].map((action) => {
    const others = mixed.flatMap((each) => (each.action === action ? each.version : []));
    return { action, planned: plannedVersion(action), others: [...new Set(others)] };
  });
  const [was, is] = [expected, actual].map((each) => each && entry(each.workers, task.worker));
  const { actions, facts } = workerCapability(state, task.mission, task.worker);
  const isBehind = actual && expected && isOlder(actual, expected);
  return {
    release,
    foreign: release !== task.release,
    contractChanged: was?.contract !== is?.contract,
    unknownFields: isBehind ? (was?.takes.filter((field) => !is?.takes.includes(field)) ?? []) : [],
    changed,
    stale: isWhole ? [] : stale,
    builtFor: isWhole ? (planned?.actions[proposes] ?? null) : null,
    actions,
    facts,
    delegates: specOf(state, task.mission, task.worker).delegates,
  };
}

const actionsOf = (versions: ActionVersion[]) => versions.map(({ action }) => action);

const isAmong = (versions: ActionVersion[], { action, version }: ActionVersion) =>
  versions.some((each) => each.action === action && each.version === version);

/** Those of `versions` that are not as in the mission's plan. */
export function offPlan(state: OrchestratorState, mission: string, versions: ActionVersion[]): ActionVersion[] {
  return differingFrom(state.releases.get(state.missions.must(mission).release), versions);
}

/** Call when an attempt has made a value that outlasts it. */
export function noteValueFrom(state: OrchestratorState, task: OpenTask): void {
  if (!task.skew) return;
  const versions = offPlan(state, task.mission, versionsOf(state.releases.get(task.skew.release)));
  noteMixed(state, task.mission, [rootStepOf(state, task)], versions);
}

/** A person allowed a release to take the values that the mission had. That does not cover a new one for other versions. */
export function keepInMailbox(state: OrchestratorState, event: Of<MissionEvent, "MessageKept">): void {
  const { mission: id, message, payload, changed } = event;
  state.mailboxes.push(keyOf(id, message), { payload, changed });
  const mission = state.missions.edit(id);
  if (mission.allowed === null) return;
  const allowed = offPlan(state, id, versionsOf(state.releases.get(mission.allowed)));
  const isOfAllowed = allowed.length === changed.length && allowed.every((each) => isAmong(changed, each));
  if (!isOfAllowed) mission.allowed = null;
}

/** Takes the oldest message of that name out of the mission's mailbox, for the step that waited for it. */
export function noteMessageTaken(state: OrchestratorState, mission: string, message: string, step: number): void {
  const mailbox = keyOf(mission, message);
  noteMixed(state, mission, [step], state.mailboxes.at(mailbox, 0)?.changed ?? []);
  state.mailboxes.shift(mailbox);
}

export function noteMixed(state: OrchestratorState, id: string, steps: number[], versions: ActionVersion[]): void {
  if (versions.length === 0) return;
  const { mixed } = state.missions.edit(id);
  for (const step of steps) {
    const known = mixed[step] ?? [];
    mixed[step] = [...known, ...versions.filter((each) => !isAmong(known, each))];
  }
}

/** A delegated task counts as the step of the task that it descends from. */
export function rootStepOf(state: OrchestratorState, task: Pick<OpenTask, "mission" | "step" | "delegation">): number {
  const parent = task.delegation && state.tasks.get(keyOf(task.mission, task.delegation.parent));
  return parent ? rootStepOf(state, parent) : (task.step ?? -1);
}

function mixedInto(state: OrchestratorState, { id, mixed }: RunningMission, step: number): ActionVersion[] {
  if (Object.keys(mixed).length === 0) return [];
  return [...upstreamOf(planOf(state, id), step)].flatMap((source) => mixed[source] ?? []);
}

/** The step, and every step whose value can reach its input. */
export function upstreamOf({ steps, blocks }: PlanGraph, start: number): Set<number> {
  const found = new Set([start]);
  const visited = new Set<string>();

  function follow(templates: Json[]): void {
    for (const [source, number] of templates.flatMap(sourcesOf)) {
      if (visited.has(`${source} ${number}`)) continue;
      visited.add(`${source} ${number}`);
      if (source !== "block") {
        found.add(number);
        continue;
      }
      // The argument of a fan-out's block is an item. That of a loop's may come from an earlier round.
      const owner = steps.findIndex((step) => blocksOf(step).includes(number));
      const step = steps[owner];
      if (step?.kind === "each") follow(templatesOf(step));
      else if (step) found.add(owner);
    }
  }

  for (const number of found) {
    const step = steps[number];
    if (!step) continue;
    follow(templatesOf(step));
    for (const block of blocksOf(step)) for (const inner of blocks[block]?.steps ?? []) found.add(inner);
    follow(blocksOf(step).map((block) => blocks[block]?.output ?? null));
    if (step.kind !== "run" || step.thread === null) continue;
    for (const [other, turn] of steps.entries())
      if (turn.kind === "run" && turn.thread === step.thread) found.add(other);
  }
  return found;
}

import { keyOf } from "../../infra/shell/table.ts";
import { AT_ONCE } from "../../infra/shell/timers.ts";
import { entry } from "../../policy/policy.ts";
import type { Of } from "../../schemas/batches.ts";
import { nameAmong, type Release, UNNAMED_RELEASE } from "../../schemas/definitions/release.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import type { Capability } from "../../schemas/events/parts.ts";
import { dequeue, enqueue } from "./queues.ts";
import { hostsFor } from "./routing.ts";
import type { OrchestratorState } from "./state.ts";
import { count, specOf } from "./state.ts";

// The releases that the orchestrator knows of, and the tasks that wait for one.

/** What a host says of a release never replaces what an operator published. */
export function noteRelease(state: OrchestratorState, release: Release, trusted: boolean): void {
  const known = state.releases.get(release.id);
  const serial = known?.serial ?? (release.id === UNNAMED_RELEASE ? 0 : count(state, "releases"));
  if (!known || trusted) state.releases.set(release.id, { ...release, serial });
}

/** Wakes each held task that can now be granted, can wait for a host in the usual way, or is held for another reason. */
export function reviewHeld(state: OrchestratorState): void {
  for (const [key, { reason }] of state.awaitingRelease.entries().sort((a, b) => a[1].turn - b[1].turn)) {
    const hosts = hostsFor(state, state.tasks.must(key));
    if (Array.isArray(hosts) || hosts.held !== reason) state.timers.set(`unhold:${key}`, AT_ONCE);
  }
}

export function allow(state: OrchestratorState, { mission: id, release }: Of<MissionEvent, "ReleaseAllowed">): void {
  const mission = state.missions.edit(id);
  mission.allowed = release;
  for (const key of mission.tasks.map((path) => keyOf(id, path))) {
    const task = state.tasks.edit(key);
    if (task.stage === "queued") dequeue(state, task);
    Object.assign(task, { release, unfit: [] });
    if (task.stage === "queued") enqueue(state, key);
    if (state.awaitingRelease.get(key) !== undefined) state.timers.set(`unhold:${key}`, AT_ONCE);
  }
}

/** What the plan lets the worker do or, once a person has allowed another release, what that one does. */
export function workerCapability(state: OrchestratorState, mission: string, worker: string): Capability {
  const planned = specOf(state, mission, worker).capability;
  const { allowed } = state.missions.must(mission);
  const release = allowed === null ? undefined : state.releases.must(allowed);
  const capability = release && entry(release.workers, worker)?.capability;
  if (!capability) return planned;
  // Earlier effects are matched by name, so the mission keeps the names that it began with.
  const known = (kind: "action" | "fact", name: string) =>
    nameAmong(kind === "action" ? planned.actions : planned.facts, {
      name,
      formerly: entry(release.formerly, `${kind}:${name}`) ?? [],
    });
  return {
    actions: capability.actions.map((name) => known("action", name)),
    facts: capability.facts.map((name) => known("fact", name)),
    limits: capability.limits.map((limit) => ({ ...limit, name: known(limit.on, limit.name) })),
  };
}

// What the orchestrator knows. Only `evolve` changes it.

import type { Tables } from "../../infra/shell/store.ts";
import { keyOf } from "../../infra/shell/table.ts";
import { Timers } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import type { Ending, NamedValue, Payload } from "../../schemas/events/parts.ts";
import type { PlanGraph } from "../../schemas/plan.ts";

export interface Mission {
  id: string;
  scope: string;
  plan: string;
  /** The mission's input, then each finished step's output. */
  values: Payload[];
  /** The paths of its open tasks. */
  tasks: string[];
  closing: Ending | null;
}

export interface Task {
  mission: string;
  path: string;
  worker: string;
  input: Payload;
  delegation: Of<MissionEvent, "TaskOpened">["delegation"];
  stage: "queued" | "running" | "parked" | "held";
  /** While queued: its turn, and its neighbours in its worker's queue. */
  turn: number;
  previous: string | null;
  next: string | null;
  /** While running. */
  attempt: number | null;
  /** Something that it waits for ended while it ran, so it must run again if it parks. */
  woken: boolean;
  awaits: string[];
  attempts: number;
  failures: number;
  losses: number;
  lastFailure: string | null;
  recorded: NamedValue[];
}

export interface WorkerHost {
  holder: string;
  workers: string[];
  slots: number;
  leaseMs: number;
  busy: number;
}

export function openState(tables: Tables) {
  return {
    timers: new Timers(tables),
    plans: tables.paged<PlanGraph>("plans"),
    /** A digest of what each mission id was started with, for good. */
    started: tables.paged<string>("started"),
    // Paged, so that a million missions can queue in flat memory.
    missions: tables.paged<Mission>("missions"),
    tasks: tables.paged<Task>("tasks"),
    queues: tables.resident<{ first: string; last: string }>("queues"),
    attempts: tables.resident<{ task: string; holder: string }>("attempts"),
    hosts: tables.resident<WorkerHost>("hosts"),
    /** Keyed by `pauseKey`. */
    pauses: tables.resident<true>("pauses"),
    /** The turn of each held task. */
    held: tables.resident<number>("held"),
    counts: tables.resident<number>("counts"),
  };
}

export type State = ReturnType<typeof openState>;
export type Decision = Generator<MissionEvent, void>;

export const taskKey = (event: { mission: string; task: string }) => keyOf(event.mission, event.task);
export const nameOf = (task: Task) => ({ mission: task.mission, task: task.path });
export const pauseKey = (mission: string | null) => (mission === null ? "colony" : keyOf("mission", mission));

export function planOf(state: State, mission: string): PlanGraph {
  return state.plans.must(state.missions.must(mission).plan);
}

export function specOf(state: State, mission: string, worker: string) {
  const spec = planOf(state, mission).workers[worker];
  if (!spec) throw new Error(`Broken invariant: the plan of ${mission} has no worker ${worker}`);
  return spec;
}

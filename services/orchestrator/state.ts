// What the orchestrator knows. Only `evolve` changes it.

import type { LogPartition } from "../../infra/shell/core.ts";
import { Lists } from "../../infra/shell/lists.ts";
import type { Tables } from "../../infra/shell/store.ts";
import { keyOf } from "../../infra/shell/table.ts";
import { Timers } from "../../infra/shell/timers.ts";
import type { Of } from "../../schemas/batches.ts";
import type { PlanGraph } from "../../schemas/definitions/plan.ts";
import type { Release } from "../../schemas/definitions/release.ts";
import type { Postponement } from "../../schemas/definitions/retry.ts";
import type { GrantedTurn } from "../../schemas/definitions/session.ts";
import type { Hold, MissionEvent, Round, Skew, StepEnding } from "../../schemas/events/missions.ts";
import type { ActionVersion, Budget, Ending, Payload } from "../../schemas/events/parts.ts";
import { TaskHistories } from "../../views/task-history.ts";
import { Backlogs } from "./plan/backlog.ts";
import type { ValueWithEvidence } from "./plan/evidence.ts";

/** How a step or a block ended. */
export interface StepResult extends ValueWithEvidence {
  status: StepEnding;
  reason: string;
}

export interface RunningMission {
  id: string;
  scope: string;
  plan: string;
  input: Payload;
  /** How often it has gone back to the top of its plan, and what that count was after a person last retried it. */
  retries: number;
  lastRetry: number;
  /** It has been done before, or a batch has passed its tolerance. From then on, a failure undoes only its own item. */
  keepsEffects: boolean;
  /** The path of the batch that passed its tolerance. */
  exceeded: string | null;
  /** Whether it has items that a retry would run again, and a result that a retraction could reach. */
  hasFailedItems: boolean;
  hasEvidence: boolean;
  /** As in `MissionClosing`. */
  revisitable: boolean;
  /** Evidence was retracted while it was closing. */
  needsRepair: boolean;
  /** The paths of the blocks whose undoing is yet to be asked for, and of those whose undoing is under way. */
  toUndo: string[];
  undoing: string[];
  /** The release that drew its plan, and the one that a person has since allowed it to go on under. */
  release: string;
  allowed: string | null;
  /** By step: the actions of which the code that gave it a value had another version than the plan. */
  mixed: Record<number, ActionVersion[]>;
  priority: number;
  budget: Budget | null;
  objective: { version: number; text: Payload } | null;
  /** The halt of intake during which it started, if any. */
  intake: number | null;
  /** The paths of its open tasks and blocks. */
  tasks: string[];
  blocks: string[];
  /** Blocks that may have a move to make, and tasks whose block is gone. */
  changedBlocks: string[];
  orphans: string[];
  threads: { name: string; turns: { input: Payload; output: Payload; evidence: string[] }[] }[];
  /** How many attempts run, and the tasks that wait for that to fall. */
  running: number;
  awaitingSlot: string[];
  escalations: number;
  retractions: number;
  /** Set once its own block has failed or was cancelled. */
  stopped: StepResult | null;
  closing: Ending | null;
}

/** A step under way that is not a task. */
export interface StepRun {
  /** Its items, first state or times. */
  began: ValueWithEvidence;
  /** The lowest position that it has not opened, the higher ones that it has, and how many of its blocks are open. */
  next: number;
  ahead: number[];
  open: number;
  /** The endings that it has yet to read: a branch's, a loop's last, or a search's. A fan-out's are in `results`. */
  unread: (StepResult & { index: number | null })[];
  /** For a fan-out: how many blocks have succeeded, failed or lost, and the last that failed. */
  successes: number;
  failures: number;
  lost: number;
  lastFailure: StepResult | null;
  /** What all that it has gathered rests on. */
  evidence: string[];
  /** For an `each` whose items are not those of its last run: `numbers`, by position, and the `items` that last had each. */
  numbering: Payload | null;
  waiting: Pick<Of<MissionEvent, "StepWaiting">, "on" | "message"> | null;
  /** For a search: whether the round that it is reading has given anything, and how many in a row found nothing new. */
  yielded: { findings: boolean; leads: boolean };
  roundsWithoutFinding: number;
  /** For a loop whose states must differ: digests of the latest. */
  seen: string[];
}

export interface OpenBlock {
  mission: string;
  path: string;
  /** Its number in the plan. */
  number: number;
  parent: { path: string; step: number; index: number } | null;
  argument: ValueWithEvidence;
  /** What the branches rest on that could have ended it early, and did not. */
  guards: string[];
  /** Each by step. */
  outputs: Record<number, ValueWithEvidence>;
  runs: Record<number, StepRun>;
  tasks: Record<number, true>;
  /** A step failed or broke, and the block must end likewise. */
  earlyEnding: StepResult | null;
}

/** What decides which hosts may take a task. */
export interface TaskRoute {
  worker: string;
  /** The release that its mission is to go on under. */
  release: string;
  /** The releases that have given it back. */
  unfit: { release: string; reason: string }[];
}

export interface OpenTask
  extends TaskRoute,
    Pick<Of<MissionEvent, "TaskOpened">, "mission" | "worker" | "input" | "evidence" | "step" | "delegation"> {
  path: string;
  priority: number;
  round: Round | null;
  /** The mission was rewound, and its plan has not yet come back to this task. */
  detached: boolean;
  /** Why evidence that it made or rests on was retracted, if any was. */
  stale: string | null;
  /** Why each attempt ended that relied on retracted evidence. */
  reworks: string[];
  /** Its key in `memos`, if its ending is to be remembered. */
  memo: string | null;
  stage: "queued" | "running" | "parked" | "held" | "delayed";
  scope: string;
  /** While queued: its turn, and its neighbours in its list. `behind` says that this is its scope's own list. */
  behind: boolean;
  turn: number;
  previous: string | null;
  next: string | null;
  /** While running. */
  attempt: number | null;
  /** Something that it waits for ended while it ran, so it must run again if it parks. */
  woken: boolean;
  awaits: string[];
  attempts: number;
  /** Failed attempts: the present worker's, and all. */
  ownFailures: number;
  failures: number;
  escalations: number;
  losses: number;
  /** The attempts in a row that ended in `Later`, and how many have in all. */
  postponed: Postponement | null;
  postponements: number;
  waits: { name: string; message: string | null }[];
  lastFailure: string | null;
  /** While parked or queued: the host that keeps its last attempt in memory. */
  suspendedOn: string | null;
  /** Of its latest grant. */
  skew: Pick<Skew, "release" | "changed"> | null;
}

export interface PastEnding {
  result: StepResult;
  /** The mission's count of retries when it ended. */
  retries: number;
  /** Why evidence that was made within it was retracted, if any was. */
  stale: string | null;
  /** For a block that failed or lost. */
  argument?: Payload;
  task?: { input: Payload; attempts: number; failures: number; undone: boolean };
}

export interface HostSlots {
  holder: string;
  workers: string[];
  release: string | null;
  slots: number;
  leaseMs: number;
  busy: number;
}

export type KnownRelease = Release & { serial: number };

export function openState(tables: Tables, { values }: LogPartition) {
  return {
    values,
    histories: new TaskHistories(tables),
    timers: new Timers(tables),
    plans: tables.paged<PlanGraph>("plans"),
    /** For good: a digest of what each mission id was started with. */
    started: tables.paged<string>("started"),
    /** Likewise for ids that hash to this partition, and may start in another. */
    claims: tables.paged<string>("claims"),
    /** For good: a digest of each message that a mission was sent. */
    messages: tables.paged<string>("messages"),
    /** The tasks of `once` workers, by what they were asked. */
    memos: tables.paged<{ task: string; result: StepResult | null }>("memos"),
    // Paged, so that a million missions can queue in flat memory.
    missions: tables.paged<RunningMission>("missions"),
    /** Each mission that can be opened again, as it ended. */
    ended: tables.paged<RunningMission>("ended"),
    /** The unread payloads, by mission and message. */
    mailboxes: new Lists<{ payload: Payload; changed: ActionVersion[] }>(tables, "mailboxes"),
    /** How each block of an open fan-out ended, by the step's key and the block's position. */
    results: tables.paged<StepResult>("results"),
    /** For good, by the step's key: the items that an `each` has had, each at the number in its block's path. */
    numbered: tables.paged<Payload>("numbered"),
    /** For good, by the step's key and the tick that was next: the tick that was run. */
    ticks: tables.paged<number>("ticks"),
    /** By the step's key: when a wait was to end that a rewind has cut off. */
    deadlines: tables.paged<number>("deadlines"),
    backlog: new Backlogs(tables),
    /** Why each piece of evidence was retracted, by mission and id. */
    retracted: tables.paged<string>("retracted"),
    /** For good, by mission and path: how each task, wait and failed block last ended. */
    endings: tables.paged<PastEnding>("endings"),
    /** By task: the opening that may go on with each turn that its application has not closed. */
    turns: tables.paged<GrantedTurn>("turns"),
    blocks: tables.paged<OpenBlock>("blocks"),
    tasks: tables.paged<OpenTask>("tasks"),
    /** One for each route and priority. */
    queues: tables.resident<TaskRoute & { first: string | null; last: string | null }>("queues"),
    /** By queue and scope: the tasks that stand behind the one that the scope has in the queue. */
    backlogs: tables.paged<{ first: string | null; last: string | null }>("backlogs"),
    attempts: tables.resident<{ task: string; holder: string }>("attempts"),
    hosts: tables.resident<HostSlots>("hosts"),
    /** Keyed by `pauseKey`. Each pause has its own number. */
    pauses: tables.resident<number>("pauses"),
    /** The turn of each task that a pause holds. */
    held: tables.resident<number>("held"),
    /** One row, `current`. */
    rubric: tables.resident<string>("rubric"),
    /** By id. `serial` is the order in which they were first seen. */
    releases: tables.paged<KnownRelease>("releases"),
    /** One row, `current`: the id of the catalog's release. */
    published: tables.resident<string>("published"),
    /** The tasks that no release at hand can take. */
    awaitingRelease: tables.resident<{ turn: number; reason: string }>("awaitingRelease"),
    counts: tables.resident<number>("counts"),
  };
}

export type OrchestratorState = ReturnType<typeof openState>;
export type OrchestratorDecision = Generator<MissionEvent, void>;

export const taskKey = (event: { mission: string; task: string }) => keyOf(event.mission, event.task);
export const keyOfTask = (task: OpenTask) => keyOf(task.mission, task.path);
export const nameOf = (task: OpenTask) => ({ mission: task.mission, task: task.path });
export const pauseKey = (hold: Hold, mission: string | null) => keyOf(hold, mission ?? "");

export function count(state: OrchestratorState, name: "turns" | "pauses" | "releases"): number {
  const next = (state.counts.get(name) ?? 0) + 1;
  state.counts.set(name, next);
  return next;
}

export function planOf(state: OrchestratorState, mission: string): PlanGraph {
  return state.plans.must(state.missions.must(mission).plan);
}

export function specOf(state: OrchestratorState, mission: string, worker: string) {
  const spec = planOf(state, mission).workers[worker];
  if (!spec) throw new Error(`Broken invariant: the plan of ${mission} has no worker ${worker}`);
  return spec;
}

/** The step of a task, unless it was delegated. */
export function stepOf(state: OrchestratorState, task: Pick<OpenTask, "mission" | "step">) {
  const step = task.step === null ? undefined : planOf(state, task.mission).steps[task.step];
  return step?.kind === "run" ? step : undefined;
}

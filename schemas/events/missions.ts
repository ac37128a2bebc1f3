// The orchestrator's journal: missions, tasks, and who is trying them.

import { z } from "zod";
import { GrantedTurn } from "../definitions/session.ts";
import {
  ActionVersion,
  Allowance,
  Budget,
  Capability,
  Count,
  DelegatedLimit,
  Ending,
  EvidenceIds,
  event,
  InputRefused,
  Noted,
  named,
  Payload,
  Time,
} from "./parts.ts";

const mission = z.string();
const task = { mission, task: z.string() };
/** `block` is the path of an open block, empty for the mission's own. `step` is a step's number in the plan. */
export const stepFields = { mission, block: z.string(), step: Count };

/** `broke` leaves the nearest loop. */
export const StepEnding = named("StepEnding", z.enum(["done", "failed", "cancelled", "broke"]));
export type StepEnding = z.infer<typeof StepEnding>;
/** What a value rests on. Where its items or fields differ in that, `parts` says how, as docs/explanation/log.md describes. */
const basis = { evidence: EvidenceIds, parts: Payload.nullable().default(null) };
const outcome = { status: StepEnding, output: Payload, reason: z.string(), ...basis };

/** Why a mission follows its plan from the top again. With `cancel`, it does so only to undo what it left standing. */
export const Revisit = named("Revisit", z.enum(["retry", "repair", "cancel", "turn"]));

/** `refused` is a result that the gate turned down. A `parked` attempt was dropped while it waits. */
export const AttemptEnding = named(
  "AttemptEnding",
  z.enum(["failed", "refused", "escalated", "lost", "parked", "held", "later", "retracted"]),
);
export type AttemptEnding = z.infer<typeof AttemptEnding>;

/** A hypothesis in a search's backlog. */
export const Lead = named(
  "Lead",
  z.object({
    name: z.string(),
    note: z.string(),
    status: named("LeadStatus", z.enum(["open", "promising", "taken", "explored", "abandoned"])),
    /** The leads that must be explored first. */
    after: z.array(z.string()),
    /** The round that took it. */
    round: Count.nullable(),
  }),
);
export type Lead = z.infer<typeof Lead>;

/** What keeps a task from its turn. `debt` halts one mission, and `intake` those that start while it lasts. */
export const Hold = named("Hold", z.enum(["colony", "mission", "debt", "intake", "concurrency", "release"]));
export type Hold = z.infer<typeof Hold>;

/** An action's version in a mission's plan, and each other version that the values of one of its tasks were made for. */
const StaleAction = named(
  "StaleAction",
  z.object({ action: z.string(), planned: z.string(), others: z.array(z.string()) }),
);
export type StaleAction = z.infer<typeof StaleAction>;

/** How the code that is granted an attempt differs from the code that made the task's values. */
export const Skew = named(
  "Skew",
  z.object({
    /** The host's release. */
    release: z.string(),
    /** The host may give the task back if the mission's plan is not what its code expects. */
    foreign: z.boolean(),
    /** The schema of the task's input is not the one that the plan was drawn for. */
    contractChanged: z.boolean(),
    /** Fields of the task's input that the host is too old to know. */
    unknownFields: z.array(z.string()),
    /** The actions whose version is not the plan's. */
    changed: z.array(z.string()),
    /** The actions for which the code may build no new input, since the task's values may be of another version. */
    stale: z.array(StaleAction),
    /** For a plan's own proposal: the version for which its input was built, if that is not the host's. */
    builtFor: z.string().nullable(),
    /** What the mission lets the worker use, before any delegation narrows it, by the names that the mission knows. */
    actions: z.array(z.string()),
    facts: z.array(z.string()),
    delegates: z.array(z.string()),
  }),
);
export type Skew = z.infer<typeof Skew>;

/** For a task within loops whose steps a model draws afresh: the path of the outermost such loop, and of its own round. */
export const Round = named("Round", z.object({ loop: z.string(), path: z.string() }));
export type Round = z.infer<typeof Round>;

export const closing = {
  /** Its effects stand even if it has failed, until a person cancels it. */
  keepsEffects: z.boolean().default(false),
  /** Even if it is done, a retry or a retraction can open it again. */
  revisitable: z.boolean().default(false),
};

/** What a grant gives its holder. */
export const grant = {
  ...task,
  attempt: Count,
  worker: z.string(),
  model: z.string().nullable(),
  /** The key and session that alone can use this grant. */
  holder: z.string(),
  expiresAt: Time,
  input: Payload,
  capability: Capability,
  /** The task's own budget. */
  budget: Allowance.nullable(),
  /** What its input rests on. */
  evidence: EvidenceIds,
  /** The holder kept the last attempt's code in memory while it was parked, and that code goes on. */
  continues: z.boolean().default(false),
  round: Round.nullable(),
  turn: GrantedTurn.nullable().default(null),
};

export const MissionEvent = z.discriminatedUnion("type", [
  Noted,
  InputRefused,
  event("PlanPublished", "A plan is known under its hash.", { hash: z.string(), plan: Payload }),
  event("ReleaseNoted", "A host is of this release, or the catalog in force is.", {
    release: Payload,
    inForce: z.boolean(),
  }),
  event("MissionRewound", "After a retraction, or for a new turn, the open mission goes back to the top of its plan.", {
    mission,
    why: Revisit.default("repair"),
  }),
  event("RepairDeferred", "Evidence was retracted while the mission closes, so it is rewound in place of ending.", {
    mission,
  }),
  event("MissionReopened", "The ended mission follows its plan from the top again, and repeats nothing that stands.", {
    mission: z.string(),
    why: Revisit.default("retry"),
    by: z.string(),
    reason: z.string(),
  }),
  event(
    "ReleaseAllowed",
    "The mission may go on under this release, by a person's word or for a turn of that release.",
    {
      mission: z.string(),
      release: z.string(),
    },
  ),
  event("HostJoined", "A process can be granted attempts.", {
    holder: z.string(),
    workers: z.array(z.string()),
    release: z.string().nullable().default(null),
    slots: Count,
    leaseMs: Count,
  }),
  event("HostDropped", "A process left or let a lease run out, and is granted nothing until it announces again.", {
    holder: z.string(),
  }),
  event("MissionIdClaimed", "Only a start with this scope and input may use the id, in any partition.", {
    id: z.string(),
    digest: z.string(),
  }),
  event("MissionStarted", "A mission began, pinned to its plan.", {
    mission,
    scope: z.string(),
    plan: z.string(),
    input: Payload,
    by: z.string().nullable(),
    priority: z.int(),
    budget: Budget.nullable(),
  }),
  event("ObjectiveSet", "A new version of the mission's objective.", {
    mission,
    version: Count,
    objective: Payload,
    by: z.string().nullable(),
  }),
  event("PlanAdopted", "A planner's verified result is the mission's current plan.", { ...task, plan: Payload }),
  event("RubricNoted", "Attempts from here on are judged by this version of the policy.", { rubric: z.string() }),
  event("MessageKept", "A message is held for the plan's next wait for it.", {
    mission,
    message: z.string(),
    id: z.string(),
    payload: Payload,
    /** The actions whose version, in the release that the message is of, is not the plan's. */
    changed: z.array(ActionVersion).default([]),
  }),
  event("RetractionNoted", "Evidence was withdrawn, so the task that made it must be worked out again.", {
    mission,
    evidence: z.string().default(""),
    madeBy: z.string().default(""),
    reason: z.string().default(""),
  }),
  event("EvidenceJoined", "One id stands for all of these from here on, and falls if any of them does.", {
    mission,
    id: z.string(),
    of: EvidenceIds,
    /** The step whose blocks gave them, if they were joined while it is under way. */
    gatheredBy: named("GatheringStep", z.object({ block: z.string(), step: Count })).nullable(),
  }),
  event("TrialBegan", "The mission may run although intake is halted, to try a fix.", { mission }),
  event("StepBegan", "A step that opens blocks began, with its items, state, times or nothing.", {
    ...stepFields,
    value: Payload,
    ...basis,
    /** For an `each`: its path, how many items it has and, if they are not those of its last run, the number of each. */
    batch: named("Batch", z.object({ path: z.string(), items: Count, numbering: Payload.nullable() }))
      .nullable()
      .default(null),
  }),
  event("StepWaiting", "A step waits for a time, a message, or the end of the mission's open effects.", {
    ...stepFields,
    on: named("StepWait", z.enum(["timer", "message", "settled"])),
    message: z.string().nullable(),
    until: Time.nullable(),
  }),
  event("BlockOpened", "A step opened one of its blocks: a case, an item, a round or a tick.", {
    ...stepFields,
    /** The block's number in the plan, and which of the step's openings this is. */
    opens: Count,
    index: Count,
    path: z.string(),
    argument: Payload,
    ...basis,
  }),
  event("BlockEnded", "A block is over, and with it whatever was open in it.", {
    mission,
    path: z.string(),
    ...outcome,
    /** It failed or lost, the plan goes on without it, and it may have effects to undo. */
    undo: z.boolean().default(false),
    /** For a failed item or branch that a retry would run again: the start of its JSON. */
    failedItem: z.string().nullable().default(null),
  }),
  event("UndoRequested", "Asks the council to undo the compensable effects of a block that has ended.", {
    mission,
    path: z.string(),
  }),
  event("UndoEnded", "The council has undone what it could of the block.", { mission, path: z.string() }),
  event("BacklogChanged", "A search's leads changed, and a finished round gave these new findings.", {
    ...stepFields,
    leads: z.array(Lead),
    round: Count.nullable(),
    /** More of the same report follows. */
    more: z.boolean().default(false),
    findings: z.array(Payload),
    evidence: EvidenceIds,
  }),
  event("StepEnded", "A step that has no task of its own is over.", {
    ...stepFields,
    path: z.string(),
    ...outcome,
    /** The message that it took, or the earlier task whose ending it shares. */
    took: z.string().nullable(),
    repeats: z.string().nullable(),
  }),
  event("TaskOpened", "A task is ready for a worker.", {
    ...task,
    worker: z.string(),
    input: Payload,
    evidence: EvidenceIds,
    /** Set where a retry of the mission opens it again. With the same input, it keeps what it recorded. */
    reopened: named("Reopening", z.enum(["sameInput", "otherInput"]))
      .nullable()
      .default(null),
    /** Its step in the plan, unless it is delegated. */
    step: Count.nullable(),
    /** For a delegated task: who asked, under what name, and the narrowed capability. */
    delegation: named(
      "Delegation",
      z.object({
        parent: z.string(),
        name: z.string(),
        capability: Capability,
        only: z.array(DelegatedLimit).default([]),
      }),
    ).nullable(),
  }),
  event("AttemptGranted", "One host may try the task until its lease ends.", {
    ...grant,
    scope: z.string(),
    /** Counts this task's attempts from 1. */
    number: Count,
    /** Why the last attempt that failed did. */
    lastFailure: z.string().nullable(),
    /** How many attempts have failed, by any worker. */
    failures: Count,
    /** The versions of the objective (0 if there is none) and of the policy that will judge it. */
    objective: Count,
    rubric: z.string(),
    /** The objective, the mission's budget and the thread's earlier turns, where there are any. */
    brief: Payload.nullable(),
    skew: Skew.nullable().default(null),
    /** How many earlier attempts ended in `Later`. */
    postponements: Count.default(0),
  }),
  event("LeasesExtended", "These attempts have more time.", { attempts: z.array(Count), expiresAt: Time }),
  event("ValueKept", "Later attempts at the task get this value.", { ...task, name: z.string(), value: Payload }),
  event("AttemptEnded", "The attempt is over and its capability revoked, but the task is not.", {
    ...task,
    attempt: Count,
    how: AttemptEnding,
    reason: z.string(),
    awaits: z.array(z.string()),
    /** When the next attempt may begin, unless that is at once. */
    until: Time.nullable().default(null),
    /** Its holder keeps its code in memory. */
    suspended: z.boolean().default(false),
  }),
  event("TaskEscalated", "A worker used its attempts, and another takes the task over.", {
    ...task,
    from: z.string(),
    worker: z.string(),
    reason: z.string(),
  }),
  event("PauseNoted", "Attempts are held back, or no longer are.", {
    hold: Hold,
    /** Null for the colony and for intake. */
    mission: mission.nullable(),
    paused: z.boolean(),
  }),
  event("TaskHeld", "The task's turn came, but it may not run yet.", {
    ...task,
    hold: Hold,
    reason: z.string().default(""),
  }),
  event("TaskUndone", "One of the task's effects was compensated, so a retry must run the task again.", task),
  event("TaskRejoined", "The rewound plan has come back to a task that stayed open meanwhile.", {
    ...task,
    evidence: EvidenceIds,
  }),
  event("EvidenceInherited", "A child has answered, so this is what the task rests on now.", {
    ...task,
    evidence: EvidenceIds,
  }),
  event("EffectKept", "The plan would now propose another input than the one that was applied, and does not.", {
    ...task,
    input: Payload,
  }),
  event("DelegationRefused", "The task asked for a child that it may not have.", {
    ...task,
    worker: z.string(),
    input: Payload,
    code: z.string(),
    reason: z.string(),
  }),
  event("TaskDue", "The wait after the task's last attempt is over.", task),
  event("TaskWaiting", "The task's code sleeps, or waits for a message.", {
    ...task,
    name: z.string(),
    message: z.string().nullable(),
    until: Time.nullable(),
  }),
  event("TaskWaitEnded", "Its time has come, or it took the first such message from the mailbox.", {
    ...task,
    name: z.string(),
    took: z.string().nullable(),
  }),
  event("TaskWoken", "Something that the task waits for has ended.", { ...task, failure: z.string().nullable() }),
  event("TaskEnded", "The task is over, and with it any attempt.", {
    ...task,
    attempt: Count.nullable(),
    status: Ending,
    output: Payload,
    reason: z.string(),
    evidence: EvidenceIds,
  }),
  event("MissionClosing", "No more tasks will run. The mission ends once the council has cleared it.", {
    mission,
    status: Ending,
    output: Payload,
    reason: z.string(),
    ...closing,
  }),
  event("MissionEnded", "Every effect has ended, and what had to be undone was tried.", { mission, status: Ending }),
]);
export type MissionEvent = z.infer<typeof MissionEvent>;

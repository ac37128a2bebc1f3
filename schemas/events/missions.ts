// The orchestrator's journal: missions, tasks, and who is trying them.
import { z } from "zod";
import { Capability, Count, Ending, event, InputRefused, NamedValue, Noted, named, Payload, Time } from "./parts.ts";

const mission = z.string();
const task = { mission, task: z.string() };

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
};

export const MissionEvent = z.discriminatedUnion("type", [
  Noted,
  InputRefused,
  event("PlanPublished", "A plan is known under its hash.", { hash: z.string(), plan: Payload }),
  event("HostJoined", "A process can be granted attempts.", {
    holder: z.string(),
    workers: z.array(z.string()),
    slots: Count,
    leaseMs: Count,
  }),
  event("HostDropped", "A process left or let a lease run out, and is granted nothing until it announces again.", {
    holder: z.string(),
  }),
  event("MissionStarted", "A mission began, pinned to its plan.", {
    mission,
    scope: z.string(),
    plan: z.string(),
    input: Payload,
    by: z.string().nullable(),
  }),
  event("TaskOpened", "A task is ready for a worker.", {
    ...task,
    worker: z.string(),
    input: Payload,
    /** For a delegated task: who asked, under what name, and the narrowed capability. */
    delegation: named(
      "Delegation",
      z.object({ parent: z.string(), name: z.string(), capability: Capability }),
    ).nullable(),
  }),
  event("AttemptGranted", "One host may try the task until its lease ends.", {
    ...grant,
    scope: z.string(),
    /** Counts this task's attempts from 1. */
    number: Count,
    recorded: z.array(NamedValue),
    /** Why the last attempt that failed did. */
    lastFailure: z.string().nullable(),
  }),
  event("LeasesExtended", "These attempts have more time.", { attempts: z.array(Count), expiresAt: Time }),
  event("ValueKept", "Later attempts at the task get this value.", { ...task, name: z.string(), value: Payload }),
  event("AttemptEnded", "The attempt is over and its capability revoked, but the task is not.", {
    ...task,
    attempt: Count,
    how: named("AttemptEnding", z.enum(["failed", "lost", "parked"])),
    reason: z.string(),
    awaits: z.array(z.string()),
  }),
  event("PauseNoted", "No attempt is granted in a paused colony or mission.", {
    /** Null is the whole colony. */
    mission: mission.nullable(),
    paused: z.boolean(),
  }),
  event("TaskHeld", "The task's turn came during a pause.", task),
  event("TaskWoken", "Something that the task waits for has ended.", { ...task, failure: z.string().nullable() }),
  event("TaskEnded", "The task is over, and with it any attempt.", {
    ...task,
    attempt: Count.nullable(),
    status: Ending,
    output: Payload,
    reason: z.string(),
  }),
  event("MissionClosing", "No more tasks will run. The mission ends once the council has cleared it.", {
    mission,
    status: Ending,
    output: Payload,
    reason: z.string(),
  }),
  event("MissionEnded", "Every effect has ended, and what had to be undone was tried.", { mission, status: Ending }),
]);
export type MissionEvent = z.infer<typeof MissionEvent>;

// The six records of a mission, as the ledger gives them. A user's value is quoted as JSON text, cut if it is long.
import { z } from "zod";
import { Objective } from "./definitions/plan.ts";
import { Lead } from "./events/missions.ts";
import { Budget, Cost } from "./events/parts.ts";

const Ids = z.array(z.string());
const Moment = z.string();

export const RECORDS = {
  objective: z.object({
    /** Oldest first. The last is in force. */
    versions: z.array(Objective.extend({ version: z.int(), by: z.string().nullable(), at: Moment })),
    /** The plan that the mission is pinned to, and the latest that a planner made within it. */
    plan: z.object({ hash: z.string(), revisions: z.int(), current: z.string().nullable() }),
  }),
  evidence: z.array(
    z.object({
      id: z.string(),
      /** `input`, `read`, `artifact`, `claim`, `result` or `action`. */
      kind: z.string(),
      /** The fact, the worker or the action. */
      name: z.string(),
      task: z.string(),
      /** A read's arguments. */
      asked: z.string().nullable(),
      value: z.string(),
      from: Ids,
      retracted: z.object({ by: z.string(), reason: z.string(), through: z.string().nullable() }).nullable(),
    }),
  ),
  attempts: z.array(
    z.object({
      task: z.string(),
      number: z.int(),
      worker: z.string(),
      model: z.string().nullable(),
      input: z.string(),
      objective: z.int(),
      rubric: z.string(),
      startedAt: Moment,
      endedAt: Moment.nullable(),
      /** `running`, `done`, `failed`, `refused`, `escalated`, `lost`, `parked` or `cancelled`. */
      status: z.string(),
      reason: z.string(),
      output: z.string().nullable(),
      cost: Cost,
      /** Calls that failed and replies that were thrown away: the first few. */
      setbacks: z.array(z.string()),
    }),
  ),
  backlog: z.array(Lead.extend({ search: z.string() })),
  budget: z.object({ priority: z.int(), limits: Budget.nullable(), used: Cost, escalations: z.int() }),
  verifications: z.array(
    z.object({
      id: z.string(),
      /** `result`, `claim`, `action` or `undo`. */
      kind: z.string(),
      name: z.string(),
      task: z.string(),
      value: z.string(),
      accepted: z.boolean(),
      code: z.string().nullable(),
      reason: z.string(),
      /** The council, and each verifier and person who had a say. */
      by: z.array(z.object({ name: z.string(), opinion: z.string(), reason: z.string() })),
      evidence: Ids,
      /** The version of the policy. */
      rubric: z.string(),
      at: Moment,
    }),
  ),
};

export type RecordName = keyof typeof RECORDS;
export type Records = { [Name in RecordName]: z.infer<(typeof RECORDS)[Name]> };

/** Starts the name of each fact through which workers read a record. Such a read is no evidence. */
export const RECORD_FACT = "records.";

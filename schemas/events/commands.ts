// What operators and people ask for.

import { z } from "zod";
import { TurnRequest } from "../definitions/session.ts";
import { digest } from "../values/digest.ts";
import { GiveLabel, ReportFindings } from "./findings.ts";
import type { Payload } from "./parts.ts";
import {
  ActionVersion,
  Budget,
  CheckedPayload,
  checkedPayload,
  event,
  Name,
  named,
  PauseKind,
  Person,
  PolicyOwner,
  Text,
} from "./parts.ts";

/** For a plan, or for a policy and a catalog together. */
export const MAX_DOCUMENT_BYTES = 800_000;
export const Document = checkedPayload(MAX_DOCUMENT_BYTES);

export const Command = z.discriminatedUnion("type", [
  event("PublishPlan", "Makes a plan known under the hash of its text.", { plan: Document }),
  event("PublishPolicy", "Puts a policy in force for every later verdict.", {
    policy: Document,
    /** The contracts that the policy was written for, if they take effect with it. */
    catalog: Document.nullable().default(null),
    source: PolicyOwner.default("colony"),
    /** Otherwise a colony's policy gives way to an operator's, and only its catalog takes effect. */
    replacesOperators: z.boolean().default(false),
    /** The person who publishes it. */
    author: Name.nullable().default(null),
  }),
  event("ClaimMissionId", "Reserves an id, in the partition of its hash, for a start in another partition.", {
    id: Name.min(1),
    /** Of the start's scope and input. */
    digest: Name,
  }),
  event("StartMission", "Starts a mission, unless one of that id and input exists.", {
    mission: Name.min(1),
    scope: Name,
    plan: Name,
    input: CheckedPayload,
    /** The person who asked for it, who can then approve nothing in it. */
    by: Name.nullable(),
    /** Tasks of a higher priority get free slots first. */
    priority: z.int().min(-100).max(100),
    /** In place of the plan's own. */
    budget: Budget.nullable(),
    objective: CheckedPayload.nullable(),
    /** For a session: its first turn. */
    turn: TurnRequest.nullable().default(null),
  }),
  event("OpenTurn", "Opens a turn of a session, or opens it again.", { mission: Name, turn: TurnRequest }),
  event("SendMessage", "Gives a mission a message, once for each id. It is kept until the plan waits for it.", {
    mission: Name,
    message: Name,
    id: Name.min(1),
    payload: CheckedPayload,
    /** Those of the release that the message is of. The sender may leave out any that is as in the mission's plan. */
    versions: z.array(ActionVersion).default([]),
  }),
  event("ReviseObjective", "Gives a mission a new version of its objective.", {
    mission: Name,
    objective: CheckedPayload,
    by: Person,
  }),
  event("RetractEvidence", "Withdraws evidence, and with it all that was derived from it.", {
    mission: Name,
    evidence: Name,
    reason: Text,
    by: Person,
  }),
  event("RecordFix", "Says that a cause was fixed, which puts its debt on trial, or closes its breaker or finding.", {
    cause: Name,
    reason: Text,
    by: Person,
  }),
  event("CancelMission", "Stops a mission and undoes what can be undone.", { mission: Name, reason: Text, by: Person }),
  event("ReleaseMission", "Lets the release in force go on with a held mission.", {
    mission: Name,
    reason: Text,
    by: Person,
  }),
  event("UndoMission", "Cancels a failed mission whose effects were left standing.", {
    mission: Name,
    reason: Text,
    by: Person,
  }),
  event("RetryMission", "Opens again a mission that failed, or that has failed items.", {
    mission: Name,
    reason: Text,
    by: Person,
  }),
  event("AnswerRequest", "A person's answer to a proposal that waits for one.", {
    proposal: Name,
    answer: named("Answer", z.enum(["approve", "reject", "change", "confirm", "decline"])),
    /** For a change, the input to resubmit. */
    input: CheckedPayload.nullable(),
    note: Text,
    by: Person,
    /** The program that passed the person's answer on. */
    via: Name.nullable().default(null),
  }),
  event("SetPause", "Pauses or resumes the colony, one mission or one action.", {
    kind: PauseKind,
    name: Name,
    paused: z.boolean(),
    reason: Text,
    by: Person,
  }),
  event("SettleEffect", "Says how an effect ended: the target's own word, or a person's on an unknown one.", {
    proposal: Name,
    source: named("SettlementSource", z.enum(["target", "person"])),
    applied: z.boolean(),
    receipt: CheckedPayload,
    reason: Text,
    by: Person,
  }),
  ReportFindings,
  GiveLabel,
]);
export type Command = z.infer<typeof Command>;

/** What tells one start of an id from another. */
export function startDigest({ scope, input }: { scope: string; input: Payload }): string {
  return digest(`${scope}\n${input.text}`);
}

/** All that a key of the kind `starter` may send. A budget or an objective would override the plan's. */
export function isForStarter(command: Command): boolean {
  if (command.type === "StartMission")
    return [command.budget, command.objective, command.turn].every((term) => term === null);
  return command.type === "ClaimMissionId" || command.type === "SendMessage";
}

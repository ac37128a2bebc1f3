// What waits for a person: approvals by staff, and confirmations by the one person whom the policy names.

import { isoTime } from "../../../schemas/api/time.ts";
import { isConsent, objectionTo, unmetTiers } from "../../../schemas/consent.ts";
import { describeAction } from "../../../schemas/definitions/describing.ts";
import type { Parts } from "../../../schemas/definitions/workers.ts";
import { unpack } from "../../../schemas/events/parts.ts";
import type { ApprovalTier } from "../../../schemas/events/verdicts.ts";
import { inCapsUnit } from "../../../schemas/values/decimal.ts";
import type { Json } from "../../../schemas/values/json.ts";
import type { ProposalRow, View } from "../../../views/overview/state.ts";
import type { Client } from "./client.ts";

export interface Approval {
  id: string;
  mission: string;
  /** The action, or for a task's result the worker. */
  action: string;
  input: Json;
  kind: "action" | "undo" | "result" | "claim";
  facts: Json;
  caps: { cap: string; amount: number; used: number; max: number }[];
  /** Of the first tier that is not yet met. */
  role: string | null;
  needed: number;
  tiers: (ApprovalTier & { met: boolean })[];
  approvedBy: string[];
  expiresAt: string | null;
}

export interface Confirmation {
  id: string;
  mission: string;
  action: string;
  input: Json;
  /** The one person who can confirm it. */
  by: string;
  /** What to show them. The action's `describe` makes it from the input. */
  text: string;
}

export interface ConfirmationFilter {
  mission?: string | undefined;
  by?: string | undefined;
}

export type WaitingRequest = NonNullable<ReturnType<typeof requestOf>>;

/** Oldest first in each partition. */
export async function openRequests(client: Client, wanted: (row: ProposalRow) => boolean): Promise<WaitingRequest[]> {
  await client.catchUp();
  const requests: WaitingRequest[] = [];
  for (const view of client.views) {
    for (const row of view.proposals.scan()) {
      const request = wanted(row) && requestOf(client, view, row);
      if (request) requests.push(request);
    }
  }
  return requests.sort((left, right) => ID_ORDER.compare(left.id, right.id));
}

const ID_ORDER = new Intl.Collator("en", { numeric: true });

export const isForStaff = ({ consent }: ProposalRow) => consent?.confirmer === null;

export async function approvals(client: Client): Promise<Approval[]> {
  return (await openRequests(client, isForStaff)).map(approvalOf);
}

export function approvalOf({
  id,
  mission,
  name,
  value,
  kind,
  facts,
  charges,
  tiers,
  approvers,
  parked,
}: WaitingRequest): Approval {
  const unmet = unmetTiers(tiers, approvers);
  const { role = null, needed = 1 } = unmet[0] ?? {};
  return {
    id,
    mission,
    action: name,
    input: unpack(value),
    kind: kind as Approval["kind"],
    facts: unpack(facts),
    caps: charges.map(inCapsUnit),
    role,
    needed,
    tiers: tiers.map((tier) => ({ ...tier, met: !unmet.includes(tier) })),
    approvedBy: approvers.map((person) => person.name),
    expiresAt: isoTime(parked?.until ?? null),
  };
}

export async function confirmations(
  client: Client,
  actions: Parts["actions"],
  { mission, by }: ConfirmationFilter = {},
): Promise<Confirmation[]> {
  const wanted = (row: ProposalRow) =>
    !isForStaff(row) &&
    row.mission === (mission ?? row.mission) &&
    (by === undefined || row.consent?.confirmer === by.normalize());
  return (await openRequests(client, wanted)).map((request) => ({
    id: request.id,
    mission: request.mission,
    action: request.name,
    input: unpack(request.value),
    by: request.confirmer ?? "",
    text: describeAction(actions, request),
  }));
}

/** The proposal's request, unless it has expired or answers that the council has yet to read will end it. */
export function requestOf(client: Client, view: View, row: ProposalRow) {
  if (
    row.parked?.on !== "person" ||
    !row.consent ||
    (row.parked.until ?? Number.POSITIVE_INFINITY) <= client.host.hub.clock.now()
  )
    return undefined;
  const request = { ...row, ...row.consent, approvers: [...row.consent.approvers] };
  for (const command of view.unread.values()) {
    if (command.type === "CancelMission" && command.mission === row.mission && row.kind !== "undo") return undefined;
    if (command.type !== "AnswerRequest" || command.proposal !== row.id || objectionTo(request, command, command.by))
      continue;
    request.approvers.push(command.by);
    if (!isConsent(command) || unmetTiers(request.tiers, request.approvers).length === 0) return undefined;
  }
  return request;
}

// Who may answer a request for approval or confirmation. The council decides by this, and a client checks it before it writes.
// The console loads this file too, so it may import only types.
import type { Of } from "./batches.ts";
import type { Command } from "./events/commands.ts";
import type { Payload, Person, ProposalKind } from "./events/parts.ts";
import type { ApprovalTier, VerdictEvent } from "./events/verdicts.ts";

/** The code of a change that the council did not pass. Its request still waits, so no worker or application is told. */
export const CHANGE_REFUSED = "change_refused";

/** Another proposal stands for one that was refused with such a code, and its outcome is the one that counts. */
export const standsAside = (code: string) => ["changed", CHANGE_REFUSED, "differs_from_earlier"].includes(code);

export interface RequestedConsent {
  /** The one person who must confirm. Null where staff must approve. */
  confirmer: string | null;
  tiers: ApprovalTier[];
  barred: string[];
  approvers: Person[];
}

export function requestedConsent(
  { confirmer, role, needed, tiers, barred }: Of<VerdictEvent, "ConsentRequested">,
  approvers: Person[],
): RequestedConsent {
  return { confirmer, tiers: tiers.length > 0 ? tiers : [{ name: "", role, needed, when: null }], barred, approvers };
}

/** Who must approve, as in `2 people with the role finance`. The council writes this into events. */
export function approversInWords({ role, needed }: Pick<ApprovalTier, "role" | "needed">): string {
  return `${needed === 1 ? "a person" : `${needed} people`}${role === null ? "" : ` with the role ${role}`}`;
}

const fits = ({ role }: Pick<ApprovalTier, "role">, { roles }: Person) => role === null || roles.includes(role);

/** An approval counts in every tier whose role its giver has. */
export function unmetTiers<Tier extends Pick<ApprovalTier, "role" | "needed">>(
  tiers: Tier[],
  approvers: Person[],
): Tier[] {
  return tiers.filter((tier) => approvers.filter((person) => fits(tier, person)).length < tier.needed);
}

export const isConsent = ({ answer }: Of<Command, "AnswerRequest">) => answer === "approve" || answer === "confirm";

export function objectionTo(
  request: RequestedConsent & { kind: ProposalKind; value: Payload },
  { answer, input }: Of<Command, "AnswerRequest">,
  person: Person,
) {
  const { confirmer, tiers, approvers } = request;
  const { name } = person;
  const isOwnWord = answer === "confirm" || answer === "decline";
  if (confirmer === null && isOwnWord)
    return { code: "not_waiting", reason: "it waits for an approval, and not for a confirmation" };
  if (confirmer !== null) {
    // Ids of customers may differ only in case, so these names are compared as they are.
    if (isOwnWord && name.normalize() === confirmer) return undefined;
    return { code: "not_permitted", reason: "only the person whom it names can confirm or decline it" };
  }

  const open = answer === "approve" ? unmetTiers(tiers, approvers) : tiers;
  const own = open.filter((tier) => fits(tier, person));
  if (own.length === 0)
    return { code: "not_permitted", reason: `${name} lacks the role ${open.map(({ role }) => role).join(" or ")}` };
  if (answer === "change" && (request.kind !== "action" || input === null || input.text === request.value.text)) {
    return { code: "invalid_input", reason: "only an action can be changed, and only to another input" };
  }
  if (answer !== "approve") return undefined;
  if (request.barred.includes(name))
    return { code: "self_approval", reason: `${name} asked for this, so someone else must approve it` };
  if (approvers.some((approver) => approver.name === name && own.every((tier) => fits(tier, approver))))
    return { code: "already_approved", reason: `${name} has already approved it, and someone else must too` };
  return undefined;
}

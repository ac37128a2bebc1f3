// Who may answer a request for approval. The council decides by this, and a client checks it before it writes.
import type { Of } from "./batches.ts";
import type { Command } from "./events/commands.ts";
import type { Payload, Person, ProposalKind } from "./events/parts.ts";

interface ConsentRequest {
  kind: ProposalKind;
  value: Payload;
  role: string | null;
  barred: string[];
  approvers: Person[];
}

export function objectionTo(
  request: ConsentRequest,
  { answer, input }: Of<Command, "AnswerRequest">,
  { name, roles }: Person,
) {
  const { role } = request;
  const qualified = (held: string[]) => role === null || held.includes(role);
  if (!qualified(roles)) return { code: "not_permitted", reason: `${name} lacks the role ${role}` };
  if (answer === "change" && (request.kind !== "action" || input === null || input.text === request.value.text)) {
    return { code: "invalid_input", reason: "only an action can be changed, and only to another input" };
  }
  if (answer !== "approve") return undefined;
  if (request.barred.includes(name))
    return { code: "self_approval", reason: `${name} asked for this, so someone else must approve it` };
  const isRepeat = request.approvers.some((approver) => approver.name === name && qualified(approver.roles));
  if (isRepeat)
    return { code: "already_approved", reason: `${name} has already approved it, and someone else must too` };
  return undefined;
}

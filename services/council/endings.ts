// The events that end a proposal, or turn an input away.
import type { Identity } from "../../infra/keys/keyring.ts";
import { clip, type Payload } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import type { Proposal, State } from "./state.ts";

/** A proposal, whether or not it was admitted. */
export type Asked = Pick<Proposal, "mission" | "proposal" | "task" | "kind" | "name" | "value" | "wasParked">;

function ending({ mission, proposal, task, kind, wasParked }: Asked) {
  return { mission, proposal, task, kind, wakes: wasParked };
}

const policyOf = (state: State) => state.policies.get("current")?.hash ?? "";

export function refused(
  state: State,
  asked: Asked,
  why: { code: string; reason: string; rules?: string[] },
): VerdictEvent {
  const unadmitted = state.proposals.get(asked.proposal) ? null : { name: asked.name, value: asked.value };
  const { code, reason, rules = [] } = why;
  return {
    type: "ProposalRefused",
    ...ending(asked),
    code,
    reason: clip(reason),
    rules,
    policy: policyOf(state),
    unadmitted,
  };
}

export function failed(asked: Asked, code: string, reason: string): VerdictEvent {
  return { type: "ProposalFailed", ...ending(asked), code, reason };
}

export function fulfilled(state: State, asked: Asked & { policy?: string | null }, value: Payload): VerdictEvent {
  return { type: "ProposalFulfilled", ...ending(asked), value, policy: asked.policy ?? policyOf(state) };
}

export function turnedAway(signer: Identity, mission: string | null, code: string, reason: string): VerdictEvent {
  return { type: "InputRefused", mission, signer: signer.principal, code, reason: clip(reason) };
}

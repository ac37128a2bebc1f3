// The policy in force, and how a proposal is put to it.
import { compilePolicy } from "../../policy/compile.ts";
import type { GateSubject, Gates } from "../../policy/gate.ts";
import { entry, type Policy } from "../../policy/policy.ts";
import { type Payload, unpack, unpackShared } from "../../schemas/events/parts.ts";
import type { CouncilState, Proposal } from "./state.ts";

export interface InForce extends Pick<Policy, "catalog" | "containment"> {
  gates: Gates;
}

const CACHE_SIZE = 16;
/** Keyed by the policy's text. Every partition adopts the same policy, and gates hold no state, so they can be shared. */
const compiled = new Map<string, InForce>();

/** Throws if the payload is not a policy. */
export function compile(payload: Payload): InForce {
  const cached = compiled.get(payload.text);
  if (cached) return cached;
  const loaded = unpack(payload) as unknown as Policy;
  const { catalog, containment } = loaded;
  if (!catalog.actions || !containment.breakers || !containment.debt) throw new Error("parts of it are missing");
  const policy = { catalog, containment, gates: compilePolicy(loaded) };
  if (compiled.size >= CACHE_SIZE) compiled.clear();
  compiled.set(payload.text, policy);
  return policy;
}

export function inForce(state: CouncilState): InForce | undefined {
  const current = state.policies.get("current");
  return current && compile(current.policy);
}

export const policyHash = (state: CouncilState) => state.policies.get("current")?.hash;

export const actionIn = (policy: InForce | undefined, name: string) => policy && entry(policy.catalog.actions, name);

export function subjectOf(state: CouncilState, proposal: Proposal, at: number): GateSubject {
  const { origin, kind, name } = proposal;
  const mission = state.missions.must(proposal.mission);
  const on = kind === "read" ? "fact" : kind;
  return {
    at,
    value: unpack(proposal.value),
    receipt: proposal.undoes && unpack(proposal.undoes),
    mission: { id: proposal.mission, scope: mission.scope, input: unpackShared(mission.input) },
    task: { path: proposal.task, worker: origin.worker, input: unpackShared(origin.input) },
    limits: origin.capability.limits
      .filter((limit) => limit.on === on && limit.name === name)
      .map(({ check, worker, taskInput }) => ({ check, worker, taskInput: unpack(taskInput ?? origin.input) })),
    effects(action) {
      const { effects } = mission.applied.find((applied) => applied.action === action) ?? { effects: [] };
      return effects?.map(({ input, receipt }) => ({ input: unpack(input), receipt: unpack(receipt) })) ?? null;
    },
  };
}

// The policy in force, and how a proposal is put to it.

import { compilePolicy, type Policy } from "../../policy/compile.ts";
import type { Gates, Subject } from "../../policy/gate.ts";
import { type Payload, unpack, unpackShared } from "../../schemas/events/parts.ts";
import type { Proposal, State } from "./state.ts";

export interface InForce {
  hash: string;
  catalog: Policy["catalog"];
  containment: Policy["containment"];
  gates: Gates;
}

const compiled = new WeakMap<object, InForce>();

export function inForce(state: State): InForce | undefined {
  const current = state.policies.get("current");
  if (!current) return undefined;
  let policy = compiled.get(current);
  if (!policy) {
    policy = { hash: current.hash, ...compile(current.policy) };
    compiled.set(current, policy);
  }
  return policy;
}

/** Every partition adopts the same policy, and gates hold no state, so they share the last one compiled. */
let last: { text: string; policy: Omit<InForce, "hash"> } | undefined;

/** Throws if the payload is no policy. */
export function compile(payload: Payload): Omit<InForce, "hash"> {
  if (last?.text === payload.text) return last.policy;
  const policy = unpack(payload) as unknown as Policy;
  const { catalog, containment } = policy;
  if (!catalog.actions || !containment.breakers || !containment.debt) throw new Error("parts of it are missing");
  last = { text: payload.text, policy: { catalog, containment, gates: compilePolicy(policy) } };
  return last.policy;
}

export function actionIn(policy: InForce | undefined, name: string) {
  return policy && Object.hasOwn(policy.catalog.actions, name) ? policy.catalog.actions[name] : undefined;
}

export function subjectOf(state: State, proposal: Proposal, at: number): Subject {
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

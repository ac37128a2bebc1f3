// The policy in force, and how a proposal is put to it.

import { compilePolicy } from "../../policy/compile.ts";
import { fieldsChanged, fieldTypesOf } from "../../policy/field-types.ts";
import type { GateSubject, Gates } from "../../policy/gate.ts";
import { entry, type Policy } from "../../policy/policy.ts";
import type { CatalogAction } from "../../schemas/definitions/catalog.ts";
import type { PolicyOwner } from "../../schemas/events/parts.ts";
import { type Payload, policyVersion, unpack, unpackShared } from "../../schemas/events/parts.ts";
import { digest } from "../../schemas/values/digest.ts";
import { appliedEffects } from "./applied.ts";
import type { Adopted, CouncilState, Objection, Proposal } from "./state.ts";

export interface InForce extends Pick<Policy, "catalog" | "containment"> {
  gates: Gates;
}

const CACHE_SIZE = 16;
/** By `Adopted.key`. Every partition adopts the same policy, and gates hold no state, so they can be shared. */
const compiled = new Map<string, InForce>();

export function adopted(policy: Payload, catalog: Payload, source: PolicyOwner): Adopted {
  const hash = policyVersion(policy);
  return { hash, key: hash + digest(catalog.text), policy, catalog, source };
}

/** Throws if the payloads are not a policy and a catalog. */
export function compile({ key, policy, catalog }: Adopted): InForce {
  const cached = compiled.get(key);
  if (cached) return cached;
  const made = inForceOf({ ...(unpack(policy) as object), catalog: unpack(catalog) } as unknown as Policy);
  if (compiled.size >= CACHE_SIZE) compiled.clear();
  compiled.set(key, made);
  return made;
}

export function inForceOf(policy: Policy): InForce {
  const { catalog, containment } = policy;
  const parts = [catalog?.actions, catalog?.facts, catalog?.workers, containment?.breakers, containment?.debt];
  if (!parts.every(Boolean)) throw new Error("parts of it are missing");
  return { catalog, containment, gates: compilePolicy(policy) };
}

export function inForce(state: CouncilState): InForce | undefined {
  const current = state.policies.get("current");
  return current && compile(current);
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
    effects: (action) => appliedEffects(state, proposal.mission, action),
    open: (value) => state.values.open(value),
  };
}

/** Why the proposal does not mean under this action what it meant when it was made. Null `fieldTypes` are not known. */
export function actionChanged(
  action: CatalogAction | undefined,
  { name, version, value, fieldTypes }: Pick<Proposal, "name" | "version" | "value"> & { fieldTypes: string | null },
): Objection | undefined {
  const code = "action_changed";
  if (action?.version !== version)
    return { code, reason: `${name} was proposed at version ${version}, and is now at version ${action?.version}` };
  if (fieldTypes !== null && fieldTypes !== fieldTypesOf(action.input, value))
    return { code, reason: fieldsChanged(name, version) };
  return undefined;
}

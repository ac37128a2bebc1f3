import { fieldsChanged, fieldTypesOf } from "../../policy/field-types.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Catalog, JsonSchema } from "../../schemas/definitions/catalog.ts";
import { missingPart } from "../../schemas/definitions/holds.ts";
import { noMigration } from "../../schemas/definitions/migration.ts";
import { type Release, UNNAMED_RELEASE } from "../../schemas/definitions/release.ts";
import type { EffectEvent } from "../../schemas/events/effects.ts";
import { type Payload, unpack } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { member } from "../../schemas/values/template.ts";
import { parked, refused } from "./endings.ts";
import type { InForce } from "./policies.ts";
import { actionIn, contractIn, inForce } from "./policies.ts";
import type { CouncilDecision, CouncilState, Proposal } from "./state.ts";
import { nameOf } from "./state.ts";

// A proposal outlives the release that made it. Before it is judged, it is brought to the version in force, or waits.

/** What must happen first, or undefined if the proposal means under this catalog what it meant when it was made. */
export function beforeJudging(state: CouncilState, policy: InForce, proposal: Proposal): VerdictEvent | undefined {
  const { kind, name, version, value, asProposed, misfit } = proposal;
  const awaitsItsRelease = misfit !== null && !asProposed && proposal.contract !== contractIn(policy, proposal);
  const unfit = `its value does not fit ${name} in the published release: ${misfit}`;
  if (kind === "claim") return undefined;
  if (kind === "result") return awaitsItsRelease && !proposal.released ? held(state, proposal, unfit) : undefined;

  const action = actionIn(policy, name);
  if (!action) return held(state, proposal, missingPart("action", name));
  if (version !== action.version) {
    if (asProposed) return migratedTo(proposal, asProposed);
    if (action.migratesFrom?.includes(version)) return migrationRequested(proposal);
    if (proposal.released) return migratedTo(proposal, { version: action.version, value });
    return changed(state, proposal, noMigration(name, version, action.version));
  }
  if (asProposed) return undefined;
  if (awaitsItsRelease) return held(state, proposal, unfit);
  if (proposal.fieldTypes !== "" && proposal.fieldTypes !== fieldTypesOf(action.input, value))
    return proposal.released ? migratedTo(proposal, proposal) : changed(state, proposal, fieldsChanged(name, version));
  // Rules may read a field that has gained a default since.
  return lacksField(action.input, value) ? migrationRequested(proposal) : undefined;
}

/** Whether its input is of another version than the one in force, and can be brought to that or taken back. */
export function canMigrate(state: CouncilState, { kind, name, version, asProposed }: Proposal): boolean {
  const action = kind === "result" || kind === "claim" ? undefined : actionIn(inForce(state), name);
  if (!action || action.version === version) return false;
  return asProposed !== null || (action.migratesFrom?.includes(version) ?? false);
}

/** The executor's answer to a request for a migration, or to an approval that it could not perform as it stood. */
export function afterMigration(
  state: CouncilState,
  proposal: Proposal,
  event: Of<EffectEvent, "InputMigrated">,
): VerdictEvent {
  const { version, input, problem } = event;
  const published = actionIn(inForce(state), proposal.name)?.version;
  if (input && version === published) return migratedTo(proposal, { version, value: input });
  const behind = `the executor has version ${version} of ${proposal.name}, and the published release has version ${published}`;
  return held(state, proposal, version !== "" && version !== published ? behind : problem);
}

/** It waits for a release that can take it. A person who will not wait for that gets it refused by name. */
export function held(
  state: CouncilState,
  proposal: Proposal,
  reason: string,
  until: number | null = null,
): VerdictEvent {
  return proposal.released
    ? refused(state, proposal, { code: "action_changed", reason })
    : parked(proposal, "release", reason, until);
}

/** What a person agreed to is never put to another meaning. */
function changed(state: CouncilState, proposal: Proposal, reason: string): VerdictEvent {
  if (proposal.consents.length === 0) return held(state, proposal, reason);
  return refused(state, proposal, { code: "action_changed", reason });
}

export function migratedTo(proposal: Proposal, { version, value }: Pick<Proposal, "version" | "value">): VerdictEvent {
  return { type: "ProposalMigrated", ...nameOf(proposal), version, value };
}

function migrationRequested(proposal: Proposal): VerdictEvent {
  const { key, name: action, version, value: input } = proposal;
  return { type: "MigrationRequested", ...nameOf(proposal), key, action, version, input };
}

function lacksField({ required }: JsonSchema, value: Payload): boolean {
  const input = unpack(value);
  return Array.isArray(required) && required.some((name) => member(input, name) === undefined);
}

/** Format 1's catalog says no more of its release than the versions of its actions. */
export function inferredRelease({ actions }: Catalog): Release {
  const versions = Object.fromEntries(Object.entries(actions).map(([name, { version }]) => [name, version]));
  return { id: UNNAMED_RELEASE, actions: versions, workers: {}, formerly: {} };
}

export function* onExecutorStart(state: CouncilState): CouncilDecision {
  if (state.proposals.values().some(({ waitsFor }) => waitsFor?.on === "release")) yield { type: "ExecutorStartNoted" };
}

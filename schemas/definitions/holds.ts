import type { Skew, StaleAction } from "../events/missions.ts";
import type { Json } from "../values/json.ts";
import { isJsonObject } from "../values/json.ts";
import type { Checked } from "../values/validation.ts";
import type { Action, Fact } from "./actions.ts";
import { PROPOSER } from "./plan.ts";
import { namesOf } from "./release.ts";
import type { Worker } from "./workers.ts";

// Why a mission is held for a release, as a worker says it and as `pawl deploy check` foretells it.

const IF_RENAMED = "if it was renamed, give it formerly";
const DEPLOY_IT = "deploy the later release and use pawl release, or cancel the mission";

/** Whether only a deploy or a cancellation can end this hold. A person's word would change nothing, or pay wrongly. */
export const needsDeploy = (reason: string) => reason.includes(IF_RENAMED) || reason.includes(DEPLOY_IT);

export function missingPart(kind: "action" | "worker", name: string): string {
  if (name.startsWith(PROPOSER)) return missingPart("action", name.slice(PROPOSER.length));
  return `the release has no ${kind} ${name}; ${IF_RENAMED}: ["${name}"]`;
}

/** A version that is no number cannot be placed, and is taken for a later one. */
export const isEarlierVersion = (version: string, other: string) => Number(version) < Number(other);

/** `version` is that of the action in the release that would run the worker. */
export function builtFromOldValues(worker: string, { action, planned, others }: StaleAction, version: string): string {
  const building = `${worker.startsWith(PROPOSER) ? "its plan" : worker} would build the input of ${action} from values`;
  const since = others.length > 0 ? `, it was since given a value for version ${others.join(" and one for ")},` : "";
  const versions = `the mission began at version ${planned}${since} and the release has version ${version}`;
  if (version === planned && others.some((other) => !isEarlierVersion(other, version)))
    return `${building} that a later release made: ${versions}; ${DEPLOY_IT}`;
  return `${building} that were made for another version of it: ${versions}`;
}

type Usable = Action | Fact | Worker;

export function partsUsedBy({ may, reads, delegates }: Worker): Usable[] {
  return [...may.map(({ target }) => target), ...reads.map(({ target }) => target), ...delegates];
}

/** Why the worker must not go on to use this part, if its own release gives it the part and its mission does not. */
export function whyNotGranted(worker: Worker, skew: Skew | null, part: Usable): string | undefined {
  if (!skew?.foreign || !partsUsedBy(worker).some(({ kind, name }) => kind === part.kind && name === part.name))
    return undefined;
  const granted = { action: skew.actions, fact: skew.facts, worker: skew.delegates }[part.kind];
  if (namesOf(part).some((name) => granted.includes(name))) return undefined;
  const verb = { action: "propose", fact: "read", worker: "delegate to" }[part.kind];
  return `${worker.name} would now ${verb} ${part.name}, which the plan that its mission began with does not allow`;
}

/** Why a release other than the plan's own must not run the task on this input, if it must not. */
export function whyInputIsUnfit(
  { worker, skew }: { worker: string; skew: Skew | null },
  input: Json,
  checked: Checked<unknown>,
): string | undefined {
  if (!skew) return undefined;
  if (!checked.ok && skew.contractChanged) return `its input no longer fits ${worker}: ${checked.problem}`;
  const unknown = skew.unknownFields.find((field) => hasField(input, field));
  return unknown && `its input has the field ${unknown}, which an older release of ${worker} would drop`;
}

function hasField(value: Json, name: string): boolean {
  if (isJsonObject(value) && Object.hasOwn(value, name)) return true;
  return typeof value === "object" && value !== null && Object.values(value).some((item) => hasField(item, name));
}

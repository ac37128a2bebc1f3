import { z } from "zod";
import { type ActionVersion, Capability } from "../events/parts.ts";

// What tells one release of a colony from another. A plan, a host and the catalog each say which release they are of,
// so that no task is given to code that would misread its values.

const ReleasedWorker = z.object({
  /** A digest of the schema of its input or, for a proposer, of its action's. */
  contract: z.string(),
  /** The names of the fields in its input and its output, at any depth. */
  takes: z.array(z.string()),
  gives: z.array(z.string()),
  capability: Capability,
});

/** Each part is listed under its name and under each former one. */
export const Release = z.object({
  /** Two builds whose contracts are alike are one release. */
  id: z.string(),
  /** The version of each action. */
  actions: z.record(z.string(), z.string()),
  workers: z.record(z.string(), ReleasedWorker),
  /** The former names of each action and fact that has any, by `action:` or `fact:` and its name. */
  formerly: z.record(z.string(), z.array(z.string())),
});
export type Release = z.infer<typeof Release>;

/** The id of the release that format 1's plans are taken to be of. It did not log one. */
export const UNNAMED_RELEASE = "format-1";

export function versionsOf(release: Release | undefined): ActionVersion[] {
  return Object.entries(release?.actions ?? {}).map(([action, version]) => ({ action, version }));
}

/** Those of `versions` whose action the release has at another version. */
export function differingFrom(release: Release | undefined, versions: ActionVersion[]): ActionVersion[] {
  const actions = release?.actions ?? {};
  return versions.filter(({ action, version }) => Object.hasOwn(actions, action) && actions[action] !== version);
}

/** The actions that both releases have, at different versions. */
export function changedActions(from: Release | undefined, to: Release | undefined): string[] {
  return from?.id === to?.id ? [] : differingFrom(to, versionsOf(from)).map(({ action }) => action);
}

interface Renamable {
  readonly name: string;
  readonly formerly: readonly string[];
}

export const namesOf = ({ name, formerly }: Renamable) => [name, ...formerly];

/** The part that has this name, or once had it. */
export function partNamed<Part extends Renamable>(parts: ReadonlyMap<string, Part>, name: string): Part | undefined {
  return parts.get(name) ?? [...parts.values()].find(({ formerly }) => formerly.includes(name));
}

/** A mission knows each part by the name that it had when the mission started. */
export function nameAmong(known: readonly string[], part: Renamable): string {
  return namesOf(part).find((name) => known.includes(name)) ?? part.name;
}

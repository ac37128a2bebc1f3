import { entry } from "../../policy/policy.ts";
import { missingPart } from "../../schemas/definitions/holds.ts";
import { changedActions } from "../../schemas/definitions/release.ts";
import type { HostSlots, KnownRelease, OrchestratorState, TaskRoute } from "./state.ts";

// Which hosts may take a task, while a deploy has several releases running side by side. A mission stays with the
// release that it started under for as long as that has a host.

/** The hosts that may take the task. With none it waits, or it is held if no host that could come would do. */
export function hostsFor(state: OrchestratorState, route: TaskRoute): HostSlots[] | { held: string } {
  const offering = state.hosts.values().filter(({ workers }) => workers.includes(route.worker));
  const able = offering.filter(({ release }) => canTake(state, release, route));
  const own = able.filter(({ release }) => release === route.release);
  if (able.length > 0) return own.length > 0 ? own : able;
  const published = state.releases.get(state.published.get("current") ?? "");
  const held = (published && whyUnfit(state, published, route)) ?? route.unfit.at(-1)?.reason;
  return held === undefined ? [] : { held };
}

function canTake(state: OrchestratorState, id: string | null, route: TaskRoute): boolean {
  if (id === route.release && route.unfit.length === 0) return true;
  // A plan of format 1 waits until the council has said which versions it was drawn for.
  const isKnown = state.releases.get(route.release) !== undefined;
  if (id === null) return !isKnown;
  return isKnown && whyUnfit(state, state.releases.must(id), route) === undefined;
}

/** A newer release is given the task, and gives it back if it must. An older one could not tell that it must. */
export function whyUnfit(state: OrchestratorState, release: KnownRelease, route: TaskRoute): string | undefined {
  const { worker } = route;
  const gaveBack = route.unfit.find((unfit) => unfit.release === release.id);
  if (gaveBack) return gaveBack.reason;
  const offered = entry(release.workers, worker);
  if (!offered) return missingPart("worker", worker);
  const own = state.releases.get(route.release);
  if (!own || !isOlder(release, own)) return undefined;
  const [action] = changedActions(own, release);
  if (action !== undefined)
    return `its mission is on version ${own.actions[action]} of ${action}, and the release is an older one, with version ${release.actions[action]}`;
  const field = entry(own.workers, worker)?.gives.find((name) => !offered.gives.includes(name));
  return field && `its mission expects ${field} of ${worker}, and the release is an older one, which does not give it`;
}

/** By the versions of their actions where those tell, since a new release may reach the log before an old one. */
export function isOlder(release: KnownRelease, other: KnownRelease): boolean {
  const steps = changedActions(release, other).map(
    (name) => Number(other.actions[name]) - Number(release.actions[name]),
  );
  if (steps.length > 0 && steps.every((step) => step > 0)) return true;
  if (steps.length > 0 && steps.every((step) => step < 0)) return false;
  return release.serial < other.serial;
}

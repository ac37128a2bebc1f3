// Hosts announce their slots, a grant names one of them, and its lease runs from then on.

import type { Of } from "../../schemas/batches.ts";
import { Release } from "../../schemas/definitions/release.ts";
import { SESSION_WORKER } from "../../schemas/definitions/session.ts";
import type { Hold } from "../../schemas/events/missions.ts";
import { unpack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import { granted } from "./grants.ts";
import { nextMatch } from "./queues.ts";
import { skewOf } from "./skew.ts";
import { nameOf, type OrchestratorDecision, type OrchestratorState, pauseKey, type RunningMission } from "./state.ts";
import { lose } from "./tasks.ts";
import { IDLE, turnEnded } from "./turns.ts";

export function* announce(
  state: OrchestratorState,
  holder: string,
  event: Of<WorkerEvent, "HostAnnounced">,
): OrchestratorDecision {
  const { workers, slots, leaseMs, sole, replaces } = event;
  // A host with no slots is leaving. A sole host holds the embedded log's lock, so every other host is dead.
  const isGone = (known: string) => (known === holder ? slots === 0 : sole || known === replaces);
  const gone = Array.from(state.hosts.values(), (host) => host.holder).filter(isGone);
  for (const other of gone.sort()) yield { type: "HostDropped", holder: other };
  if (slots === 0) return;
  const announced = event.release && Release.safeParse(unpack(event.release)).data;
  if (event.release && announced && !state.releases.get(announced.id))
    yield { type: "ReleaseNoted", release: event.release, inForce: false };
  const release = announced?.id ?? state.hosts.get(holder)?.release ?? null;
  yield { type: "HostJoined", holder, workers, release, slots, leaseMs };
}

export function* dispatch(state: OrchestratorState, at: number): OrchestratorDecision {
  const match = nextMatch(state);
  if (!match) return;
  const { task } = match;
  if ("held" in match) return yield { type: "TaskHeld", ...nameOf(task), hold: "release", reason: match.held };
  const keeper = state.hosts.get(task.suspendedOn ?? "");
  const host = keeper && keeper.busy < keeper.slots ? keeper : match.host;
  const mission = state.missions.must(task.mission);
  const hold = holdOn(state, mission);
  if (hold) return yield { type: "TaskHeld", ...nameOf(task), hold, reason: "" };
  const grant = granted(state, task, host.holder, at + host.leaseMs);
  yield { ...grant, continues: host === keeper, skew: skewOf(state, task, host.release) };
}

function holdOn(state: OrchestratorState, { id, intake, running, budget }: RunningMission): Hold | undefined {
  if (state.pauses.get(pauseKey("colony", null))) return "colony";
  if (state.pauses.get(pauseKey("mission", id))) return "mission";
  if (state.pauses.get(pauseKey("debt", id))) return "debt";
  if (state.pauses.get(pauseKey("intake", null)) === intake) return "intake";
  return running >= (budget?.concurrency ?? Number.POSITIVE_INFINITY) ? "concurrency" : undefined;
}

export function* renew(state: OrchestratorState, holder: string, asked: number[], at: number): OrchestratorDecision {
  const host = state.hosts.get(holder);
  const attempts = asked.filter((attempt) => state.attempts.get(String(attempt))?.holder === holder);
  if (host && attempts.length > 0) yield { type: "LeasesExtended", attempts, expiresAt: at + host.leaseMs };
}

/** A host that lets one lease run out is taken for dead, and loses the rest. */
export function* expire(state: OrchestratorState, attempt: string): OrchestratorDecision {
  const { task, holder } = state.attempts.must(attempt);
  if (state.tasks.must(task).worker === SESSION_WORKER) return yield turnEnded(state.tasks.must(task), IDLE);
  const isKnown = state.hosts.get(holder) !== undefined;
  if (isKnown) yield { type: "HostDropped", holder };
  yield* lose(state, state.tasks.must(task), Number(attempt), isKnown ? "its lease ran out" : "its process is gone");
}

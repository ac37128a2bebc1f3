import type { Log } from "../../infra/log/port.ts";
import type { Core, CoreState, LogPartition } from "../../infra/shell/core.ts";
import { temporaryStore } from "../../infra/shell/store.ts";
import type { Publication } from "../../policy/publication.ts";
import { afterPublishing } from "../../policy/publication.ts";
import type { Parts } from "../../schemas/definitions/workers.ts";
import { InputError } from "../../schemas/errors.ts";
import type { Command } from "../../schemas/events/commands.ts";
import { council } from "../../services/council/decide.ts";
import type { InForce } from "../../services/council/policies.ts";
import { adopted, compile, inForce } from "../../services/council/policies.ts";
import { inferredRelease } from "../../services/council/releases.ts";
import type { CouncilState } from "../../services/council/state.ts";
import { orchestrator } from "../../services/orchestrator/decide.ts";
import { noteRelease } from "../../services/orchestrator/releases.ts";
import type { OrchestratorState } from "../../services/orchestrator/state.ts";
import { sourceOf } from "../audit/audit.ts";
import { eventsOf } from "../audit/events.ts";
import { largeValuesOf } from "../audit/large-values.ts";
import type { SignedLog } from "../audit/pages.ts";
import type { DeployReport, NoteFinding } from "./findings.ts";
import { DeployFindings } from "./findings.ts";
import { checkProposals } from "./proposals.ts";
import { applyQueued } from "./queued.ts";
import { checkSteps } from "./steps.ts";

// What a release would do to the open work in a log. It folds the journals into states of its own, puts the release
// in force there, and asks the services' own rules.

/** What no service has read yet. */
interface Queued {
  /** By partition. */
  commands: Command[][];
  /** Those of the publication that only these commands show. */
  problems: string[];
}

export async function checkDeploy(
  log: Log,
  parts: Parts,
  publication: Publication,
  queued: Queued = { commands: [], problems: [] },
): Promise<DeployReport> {
  const source = await sourceOf(log, true);
  const findings = new DeployFindings();
  const { note } = findings;
  for (const problem of queued.problems) note("policy", problem);
  let openMissions = 0;
  const artifacts = temporaryStore("artifacts", 1);
  const values = await largeValuesOf(source, artifacts);
  for (let partition = 0; partition < source.partitions; partition++) {
    const place = { logId: source.logId, partition, partitions: source.partitions, values };
    const verdicts = temporaryStore("council", 1);
    const missions = temporaryStore("orchestrator", 1);
    const judged = await fold(source, council, verdicts, place);
    const running = await fold(source, orchestrator, missions, place);
    applyQueued(running, queued.commands[partition] ?? []);
    const policy = publish(judged, running, publication, note);
    for (const id of Array.from(running.missions.scan(), (mission) => mission.id)) {
      openMissions++;
      checkProposals(judged, policy, parts, id, note);
      checkSteps(running, judged, parts, id, note);
    }
    verdicts.close();
    missions.close();
  }
  artifacts.close();

  return findings.report(openMissions);
}

async function fold<J extends "missions" | "verdicts", State extends CoreState>(
  source: SignedLog,
  core: Core<J, State>,
  store: ReturnType<typeof temporaryStore>,
  place: LogPartition,
): Promise<State> {
  const state = core.open(store, place);
  for await (const deliveries of eventsOf(source, core.journal, place.partition)) {
    for (const { event, entry } of deliveries) core.evolve(state, event, entry.at);
    store.stage();
  }
  return state;
}

/** Gives what would be in force if the caps were put right, so that one run reports everything. */
function publish(
  judged: CouncilState,
  running: OrchestratorState,
  publication: Publication,
  note: NoteFinding,
): InForce {
  const current = judged.policies.get("current");
  let next = afterPublishing(current, publication, (cap) => Boolean(judged.charged.get(cap)));
  if ("problems" in next) {
    for (const problem of next.problems) note("policy", problem);
    next = afterPublishing(undefined, publication, () => false);
  }
  if ("problems" in next) throw new InputError(next.problems.join("\n"));

  const earlier = inForce(judged)?.catalog;
  if (earlier && !earlier.release) noteRelease(running, inferredRelease(earlier), true);
  const policy = compile(adopted(next));
  if (policy.catalog.release) noteRelease(running, policy.catalog.release, true);
  return policy;
}

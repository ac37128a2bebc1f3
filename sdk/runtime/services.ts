// Hosts any of the services in this process. They share a connection, and still talk only through the log.

import { failingOnStrays } from "../../infra/async/strays.ts";
import type { Host } from "../../infra/shell/host.ts";
import { type Running, together } from "../../infra/shell/running.ts";
import type { Parts } from "../../schemas/definitions/workers.ts";
import { InputError } from "../../schemas/errors.ts";
import { startCouncil } from "../../services/council/service.ts";
import { startExecutor } from "../../services/executor/service.ts";
import { startLedger } from "../../services/ledger/service.ts";
import { startOrchestrator } from "../../services/orchestrator/service.ts";
import { startVerifiers } from "../../services/verifier/service.ts";
import { startWorkers } from "../../services/worker/service.ts";
import { RecordReader } from "../../views/records/reader.ts";
import { withRecords } from "../define/records.ts";

/** In the order in which they are stopped: first whatever starts new work. */
export const SERVICES = ["worker", "executor", "verifier", "council", "orchestrator", "ledger"] as const;
export type ServiceName = (typeof SERVICES)[number];

export interface ServiceOptions {
  /** How many attempts this process runs at once, in each partition. The default is 64. */
  concurrency?: number | undefined;
  /** How soon a dead process's attempts are given to another. The default is 10 s. */
  leaseMs?: number | undefined;
  /** The partitions whose tasks this process's workers take, and so the only ones that they read. The default is all. */
  workerPartitions?: number[] | undefined;
}

/** The orchestrator, the council and the ledger need no `given` parts. */
export function startService(
  name: ServiceName,
  host: Host,
  given: Parts | undefined,
  options: ServiceOptions,
): Promise<Running> {
  function parts(): Parts {
    if (given) return given;
    throw new InputError(`The ${name} needs a colony.`);
  }
  const slots = bounded("concurrency", options.concurrency ?? 64, 1, 10_000);
  const leaseMs = leaseMsOf(options);
  const starters = {
    worker: () => startWorkers(host, parts(), { slots, leaseMs, partitions: workerPartitionsOf(host, options) }),
    executor: () => startExecutor(host, parts()),
    async verifier() {
      const reader = new RecordReader(host);
      return together([await startVerifiers(host, withRecords(failingClosed(parts()), reader)), reader]);
    },
    council: () => startCouncil(host),
    orchestrator: () => startOrchestrator(host),
    ledger: () => startLedger(host),
  };
  return starters[name]();
}

/** A fact or a check that has a stray error may not have done its work, so its answer does not count. */
function failingClosed(parts: Parts): Parts {
  const facts = new Map(parts.facts);
  for (const [name, fact] of parts.facts) {
    const { fetch } = fact;
    if (fetch) facts.set(name, { ...fact, fetch: (...args) => failingOnStrays(() => fetch(...args)) });
  }
  const verifiers = new Map(parts.verifiers);
  for (const [name, verifier] of parts.verifiers) {
    const { check } = verifier;
    if (check) verifiers.set(name, { ...verifier, check: (...args) => failingOnStrays(() => check(...args)) });
  }
  return { ...parts, facts, verifiers };
}

export function leaseMsOf({ leaseMs = 10_000 }: ServiceOptions): number {
  return bounded("leaseMs", leaseMs, 100, 3_600_000);
}

function workerPartitionsOf({ hub }: Host, { workerPartitions }: ServiceOptions): number[] | undefined {
  if (!workerPartitions) return undefined;
  const option = "--worker-partitions (workerPartitions in a program)";
  if (hub.log.exclusive)
    throw new InputError(`${option} needs Kafka: on the embedded log, no other process could take the rest.`);
  if (workerPartitions.length === 0) throw new InputError(`${option} must name at least one partition.`);
  return [...new Set(workerPartitions)].map((each) =>
    bounded(`On this log, each of ${option}`, each, 0, hub.partitions - 1),
  );
}

function bounded(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new InputError(`${name} is a whole number from ${least} to ${most}, not ${value}.`);
}

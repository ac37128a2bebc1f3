// Audits a log or a bundle with this release's cores. It needs no colony or private key, and calls no model or target.

import { availableParallelism } from "node:os";
import { startThread } from "../../../infra/async/threads.ts";
import type { Hub } from "../../../infra/stream/hub.ts";
import { systemClock } from "../../../infra/time/clock.ts";
import { type Audit, type AuditOptions, type AuditSource, audit } from "../../../reports/audit/audit.ts";
import { council } from "../../../services/council/decide.ts";
import { executor } from "../../../services/executor/decide.ts";
import { ledger } from "../../../services/ledger/decide.ts";
import { orchestrator } from "../../../services/orchestrator/decide.ts";
import { foldNamed } from "./folds.ts";
import { THREADED_CORES } from "./threaded-cores.ts";

export type { Audit, AuditOptions };

const cores = [orchestrator, council, executor, ledger];
const foldOf = (name: string) => foldNamed(cores, name);

const apart = {
  cores: THREADED_CORES,
  start: () => startThread({ beside: import.meta.url, source: "audit-thread.ts", bundle: "audit-thread.js" }),
  fromRecords: availableParallelism() > 1 ? 500 : Number.POSITIVE_INFINITY,
};

/** Audits the log of a running process. Services may go on writing meanwhile. */
export async function auditLog(hub: Hub, options: AuditOptions = {}): Promise<Audit> {
  const { report } = await hub.guard(
    audit({ log: hub.log }, { ...options, cores, foldOf, apart, threads: hub.clock === systemClock }),
  );
  return report;
}

export function auditEvidence(evidence: AuditSource, options: AuditOptions = {}) {
  return audit(evidence, { ...options, cores, foldOf, apart, threads: true });
}

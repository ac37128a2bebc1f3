// Checks a log or a bundle with this release's cores. That needs no colony and no private key, and calls no model or target.

import type { Log } from "../../../infra/log/port.ts";
import type { Hub } from "../../../infra/stream/hub.ts";
import { systemClock } from "../../../infra/time/clock.ts";
import { type Audit, type AuditOptions, audit, type Survey } from "../../../reports/audit/audit.ts";
import { council } from "../../../services/council/decide.ts";
import { executor } from "../../../services/executor/decide.ts";
import { ledger } from "../../../services/ledger/decide.ts";
import { orchestrator } from "../../../services/orchestrator/decide.ts";

export type { Audit, AuditOptions };

/** A log as evidence: opened only to be read, with no cache and no service. */
export interface Evidence {
  log: Log;
  /** For a bundle, the head that it gives for itself. */
  head?: string;
}

const cores = [orchestrator, council, executor, ledger];

/** Safe while the log is being written. */
export async function auditLog(hub: Hub, options: AuditOptions = {}): Promise<Audit> {
  return (await hub.guard(audit(hub.log, { ...options, cores, threads: hub.clock === systemClock }))).report;
}

export function auditEvidence({ log, head }: Evidence, options: AuditOptions = {}) {
  return audit(log, { ...options, cores, threads: true, stated: head });
}

/** A consistent cut, as of `until` or now. Signatures and chains are checked, and decisions are not. */
export function cutOf(
  { log, head }: Evidence,
  until: number | undefined,
  options: AuditOptions & Pick<Survey, "earlier"> = {},
) {
  return audit(log, { ...options, cores: [], threads: true, until, stated: until === undefined ? head : undefined });
}

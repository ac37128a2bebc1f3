import type { Hub } from "../infra/stream/hub.ts";
import { council } from "../services/council/decide.ts";
import { executor } from "../services/executor/decide.ts";
import { type Audit, audit } from "../services/ledger/audit/audit.ts";
import { ledger } from "../services/ledger/decide.ts";
import { orchestrator } from "../services/orchestrator/decide.ts";

export type { Audit };

/** Checks the log with this release's cores. It needs no colony and no private key, and calls no model or target. */
export function auditLog(hub: Hub, onProgress?: (records: number) => void): Promise<Audit> {
  return hub.guard(audit(hub, [orchestrator, council, executor, ledger], onProgress));
}

// Questions about the past: what the ledger showed at some time, and what another policy would have decided.

import { memoryVault } from "../../../infra/keys/vault.ts";
import { temporaryStore } from "../../../infra/shell/store.ts";
import { createLogger } from "../../../infra/telemetry/logger.ts";
import { systemClock } from "../../../infra/time/clock.ts";
import { loadPolicy } from "../../../policy/load.ts";
import { sourceOf } from "../../../reports/audit/audit.ts";
import { eventsOf } from "../../../reports/audit/events.ts";
import type { Source } from "../../../reports/audit/pages.ts";
import { frozen } from "../../../reports/bundle/frozen.ts";
import { type Change, type Totals, WhatIf } from "../../../reports/what-if/what-if.ts";
import type { Catalog } from "../../../schemas/definitions/catalog.ts";
import { InputError, LogError } from "../../../schemas/errors.ts";
import { type Payload, pack, unpack } from "../../../schemas/events/parts.ts";
import { compile } from "../../../services/council/policies.ts";
import { readSource } from "../../define/documents.ts";
import { attach } from "../connect.ts";
import { type Session, visit } from "../session.ts";
import { type AuditOptions, cutOf, type Evidence } from "./audit.ts";

export type { Change };

/** A session on the log as it was at `until`, or is now, rebuilt with no cache. Closing it closes the log. */
export async function revisit(evidence: Evidence, until: number | undefined, options?: AuditOptions): Promise<Session> {
  const { report, cut } = await cutOf(evidence, until, options);
  if (!report.ok) throw new LogError(`${report.problems[0]} Run pawl audit.`);
  const clock = { ...systemClock, now: () => until ?? systemClock.now() };
  const log = frozen(evidence.log, cut);
  return visit(
    await attach({ log, clock, vault: memoryVault(), logger: createLogger(), stores: () => temporaryStore }),
  );
}

/** Yields each past verdict that the policy would change, a partition at a time. `totals` is kept up to date. */
export async function* whatIf({ log }: Evidence, policyFile: string, totals: Totals): AsyncGenerator<Change, void> {
  const { text, name } = readSource(policyFile, ".");
  const source = await sourceOf(log, true);
  const load = (catalog: Catalog) => compile(pack(loadPolicy(text, name, catalog)));
  const latest = load(await latestCatalog(source));
  // The file may name actions or fields that an older release of the colony lacked.
  const policyFor = (catalog: Catalog) => {
    try {
      return load(catalog);
    } catch (error) {
      if (error instanceof InputError) return latest;
      throw error;
    }
  };
  for (let partition = 0; partition < source.partitions; partition++) {
    const other = new WhatIf({ logId: source.logId, partition }, policyFor, totals);
    try {
      for await (const deliveries of eventsOf(source, "verdicts", partition)) {
        yield* deliveries.flatMap(({ event, entry }) => other.take(event, entry.at) ?? []);
      }
      yield* other.undecided();
    } finally {
      other.close();
    }
  }
}

/** Every partition is sent each policy, so the first has them all. */
async function latestCatalog(source: Source): Promise<Catalog> {
  let policy: Payload | undefined;
  for await (const deliveries of eventsOf(source, "commands", 0)) {
    for (const { event, signer } of deliveries) {
      if (event.type === "PublishPolicy" && signer.kind === "operator") policy = event.policy;
    }
  }
  const { catalog } = ((policy && unpack(policy)) ?? {}) as { catalog?: Catalog };
  if (!catalog) throw new InputError(`${source.log.location} holds no policy, so it has no verdict to replay.`);
  return catalog;
}

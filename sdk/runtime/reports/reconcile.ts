// Compares the log with each target's own records, and has the ledger record what changed since the last time.
import { reasonOf } from "../../../infra/secrets/redact.ts";
import { keyOf } from "../../../infra/shell/table.ts";
import { decode } from "../../../infra/stream/codec.ts";
import { Effects } from "../../../reports/reconcile/effects.ts";
import { Reconciliation } from "../../../reports/reconcile/reconcile.ts";
import type { Action } from "../../../schemas/definitions/actions.ts";
import { InputError } from "../../../schemas/errors.ts";
import { type Finding, MAX_FINDINGS_PER_COMMAND } from "../../../schemas/events/findings.ts";
import type { Colony } from "../../define/colony.ts";
import type { Client } from "../client/client.ts";
import type { Session } from "../session.ts";

export interface Reconciled {
  action: string;
  /** `list` compares both ways. `lookup` cannot see a record that the log lacks. */
  by: "list" | "lookup" | null;
  agreed: number;
  inFlight: number;
  findings: number;
  /** How many findings are new or changed, and how many have gone away. */
  raised: number;
  cleared: number;
  /** Why the target could not be asked. */
  error: string | null;
}

export interface ReconcileOptions {
  /** The default is when the log was created. */
  since?: number | undefined;
  onFinding?(finding: Finding): void | Promise<void>;
}

export class Reconciler {
  readonly #client: Client;
  readonly #actions: Action[];
  readonly #effects: Effects;

  constructor({ host, client, lifetime }: Session, colony: Colony) {
    this.#client = client;
    this.#actions = [...colony.parts.actions.values()];
    if (!this.#actions.some(methodOf))
      throw new InputError(
        "No action of this colony has a list or a lookup, so there is nothing to compare the log with.",
      );
    this.#effects = lifetime.add(new Effects(host));
  }

  async run(options: ReconcileOptions = {}): Promise<Reconciled[]> {
    const results: Reconciled[] = [];
    for (const action of this.#actions)
      results.push(await this.#client.host.hub.guard(this.#reconcile(action, options)));
    return results;
  }

  async #reconcile(action: Action, { since, onFinding }: ReconcileOptions): Promise<Reconciled> {
    const counts = { agreed: 0, inFlight: 0, findings: 0, raised: 0, cleared: 0 };
    const totals: Reconciled = { action: action.name, by: methodOf(action), ...counts, error: null };
    if (!totals.by) return totals;
    await Promise.all([this.#effects.ready, this.#client.catchUp()]);
    const report = new Report(this.#client, totals);
    const comparisons = new Reconciliation(action, this.#effects, this.#client.host.hub.clock).run(
      since ?? (await this.#createdAt()),
    );
    for (;;) {
      const step = await comparisons.next().catch((error) => {
        totals.error = reasonOf(error);
      });
      if (!step || step.done) break;
      const comparison = step.value;
      if (comparison.result === "agrees") totals.agreed++;
      if (comparison.result === "in flight") totals.inFlight++;
      if (comparison.result === "finding") totals.findings++;
      if (comparison.result === "agrees" || comparison.result === "of another action")
        await report.clear(comparison.key);
      if (comparison.result === "finding")
        await Promise.all([report.raise(comparison.finding), onFinding?.(comparison.finding)]);
      report.unseen.delete(comparison.key);
    }
    // Only a whole listing shows that a record which nothing in the log accounts for has gone.
    if (totals.by === "list" && since === undefined && totals.error === null)
      for (const key of report.unseen.keys()) await report.clear(key);
    await report.send();
    return totals;
  }

  async #createdAt(): Promise<number> {
    const { log, keyring } = this.#client.host.hub;
    let offset = 0;
    while (keyring.setAside.includes(offset)) offset++;
    const [genesis] = await log.read("keys", 0, offset);
    return (genesis && decode("keys", genesis.body).entries[0]?.at) ?? 0;
  }
}

function methodOf({ list, effect }: Action): Reconciled["by"] {
  return list ? "list" : effect.lookup ? "lookup" : null;
}

/** One action's changes to the open findings. They all live in the first partition, since a stray record has no scope. */
class Report {
  /** The open findings that this comparison has not come to. */
  readonly unseen = new Map<string, Finding>();
  readonly #client: Client;
  readonly #totals: Reconciled;
  readonly #found: Finding[] = [];
  readonly #cleared: { action: string; key: string }[] = [];

  constructor(client: Client, totals: Reconciled) {
    this.#client = client;
    this.#totals = totals;
    for (const finding of client.views[0]?.findings.scan(keyOf(totals.action, "")) ?? [])
      this.unseen.set(finding.key, finding);
  }

  async raise(finding: Finding): Promise<void> {
    const open = this.unseen.get(finding.key);
    if (open?.kind === finding.kind && open.detail === finding.detail) return;
    this.#totals.raised++;
    if (this.#found.push(finding) === MAX_FINDINGS_PER_COMMAND) await this.send();
  }

  async clear(key: string): Promise<void> {
    if (!this.unseen.has(key)) return;
    this.#totals.cleared++;
    if (this.#cleared.push({ action: this.#totals.action, key }) === MAX_FINDINGS_PER_COMMAND) await this.send();
  }

  async send(): Promise<void> {
    if (this.#found.length + this.#cleared.length === 0) return;
    const command = { type: "ReportFindings", found: this.#found.splice(0), cleared: this.#cleared.splice(0) } as const;
    await this.#client.command(0, command, await this.#client.operator());
  }
}

// What a run prints: each mission's result, progress, and a last line of totals.

import { counted, figure } from "../../reports/pages/figures.ts";
import { clip } from "../../schemas/events/parts.ts";
import type { Client } from "../../sdk/runtime/client/client.ts";
import { isForStaff } from "../../sdk/runtime/client/requests.ts";
import type { MissionResult } from "../../sdk/runtime/client/results.ts";
import type { BatchProgress } from "../../views/overview/state.ts";
import { endingKey, type Total } from "../../views/overview/state.ts";
import { ProgressLine } from "../output/progress.ts";
import { drained, print, printJson } from "../output/terminal.ts";

export class RunTotals {
  readonly progress: ProgressLine;
  /** How many missions have ended or wait. */
  rested = 0;
  /** The missions that are being waited for. */
  readonly open = new Set<string>();
  #failedItems = 0;
  readonly #missions = { done: 0, waiting: 0, failed: 0, cancelled: 0 };
  readonly #effects = { refused: 0, failed: 0 };
  readonly #client: Client;
  /** The effects that failed during this run, also in missions left from earlier files. */
  readonly #failedMeanwhile: () => number;
  readonly #count: number;
  readonly #json: boolean;
  #needsApproval = false;
  #isHeld = false;

  constructor(count: number, json: boolean, client: Client) {
    this.#client = client;
    // On Kafka, other processes run missions of their own at the same time.
    this.#failedMeanwhile = client.host.hub.log.exclusive ? growthOf(client, "proposals.failed") : () => 0;
    // The count of effects shows that one long mission is moving.
    const applied = growthOf(client, "proposals.applied");
    this.#count = count;
    this.#json = json;
    this.progress = new ProgressLine(
      () => `${figure(this.rested)} of ${counted(count, "mission")}, ${this.#items()}${counted(applied(), "effect")}`,
    );
  }

  get failed(): boolean {
    return this.#missions.failed > 0 || this.#failedEffects() > 0;
  }

  async report(result: MissionResult): Promise<void> {
    this.#missions[result.status]++;
    await this.#countEffects(result.id);
    const proposals = this.#client.find(result.id)?.view.proposals;
    for (const { on, id } of result.waiting ?? []) {
      this.#isHeld ||= on === "release";
      const row = on === "person" ? proposals?.peek(id ?? "") : undefined;
      if (row) this.#needsApproval ||= isForStaff(row);
    }
    this.progress.clear();
    if (this.#json) printJson(result);
    else printResult(result);
    await drained();
  }

  summary(): string {
    const parts = Object.entries(this.#missions).flatMap(([status, count]) =>
      count > 0 ? `${figure(count)} ${status}` : [],
    );
    const sentences = [`${counted(this.#count, "mission")}${parts.length > 0 ? `: ${parts.join(", ")}` : ""}.`];
    if (this.#effects.refused > 0) sentences.push(`${counted(this.#effects.refused, "effect")} refused.`);
    if (this.#failedEffects() > 0) sentences.push(`${counted(this.#failedEffects(), "effect")} failed.`);
    if (this.#failedItems > 0)
      sentences.push(`${counted(this.#failedItems, "item")} failed: pawl retry runs failed items again.`);
    if (this.#needsApproval) sentences.push("See pawl approvals, answer, and run this again.");
    if (this.#isHeld)
      sentences.push("A held mission needs a deploy, pawl cancel, or pawl release if its values suit this release.");
    return sentences.join(" ");
  }

  /** The progress of the open missions' batches, if they have any. */
  #items(): string {
    if (this.#client.host.hub.signal.aborted) return "";
    const batches = [...this.open].flatMap((id) => Object.values(this.#client.find(id)?.row.batches ?? {}));
    const total = (name: "items" | "done" | "failed") => batches.reduce((sum, batch) => sum + batch[name], 0);
    return batches.length === 0
      ? ""
      : `${itemsLine({ items: total("items"), done: total("done"), failed: total("failed") })}, `;
  }

  #failedEffects(): number {
    return Math.max(this.#effects.failed, this.#failedMeanwhile());
  }

  /** Counts from the ledger, because the result of a long mission lists only its latest effects. */
  async #countEffects(mission: string): Promise<void> {
    const { view, row } = await this.#client.mustFind(mission);
    this.#failedItems += row.failedItems;
    for (let index = 1; index <= row.endings; index++) {
      const { status } = view.endings.must(endingKey(mission, index));
      if (status !== "applied") this.#effects[status]++;
    }
  }
}

/** How much a total has grown since this call. */
export function growthOf({ views }: Client, name: Total): () => number {
  const total = () => views.reduce((sum, view) => sum + (view.totals.get(name) ?? 0), 0);
  const before = total();
  return () => total() - before;
}

const brief = (value: unknown) => clip(JSON.stringify(value), 200);

function itemsLine({ items, done, failed }: Omit<BatchProgress, "step">): string {
  return `${figure(done)} of ${counted(items, "item")} done${failed > 0 ? `, ${figure(failed)} failed` : ""}`;
}

function printResult(result: MissionResult): void {
  const {
    id,
    status,
    output,
    reason,
    effects,
    refusals,
    waiting = [],
    omitted,
    batches = [],
    failedItems = [],
  } = result;
  print(`${id}  ${status}${output === null ? "" : `  ${brief(output)}`}${reason ? `  ${reason}` : ""}`);
  if (omitted) print(`    ${omitted} earlier effects and refusals are not listed`);
  for (const each of [...refusals.map((refusal) => ({ ...refusal, status: "refused" })), ...effects]) {
    const why = each.reason ? `, ${each.code}: ${each.reason}` : "";
    print(`    ${each.undo ? "undo of " : ""}${each.action} ${brief(each.input)} ${each.status}${why}`);
  }
  for (const batch of batches) print(`    ${batch.step}: ${itemsLine(batch)}`);
  for (const item of failedItems) print(`    failed item ${item.item}: ${item.reason}`);
  for (const wait of waiting) {
    // A message's id is its name, and not that of something which waits.
    const subject = wait.id && wait.on !== "message" ? wait.id : "it";
    print(`    ${subject} waits (${wait.on}): ${wait.reason}${wait.until ? `, until ${wait.until}` : ""}`);
  }
}

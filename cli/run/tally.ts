// What a run prints: each mission's result, progress, and a last line of totals.
import { counted, figure } from "../../infra/pages/figures.ts";
import { clip } from "../../schemas/events/parts.ts";
import type { MissionResult } from "../../sdk/results.ts";
import { Progress } from "../progress.ts";
import { drained, print, printJson } from "../terminal.ts";

export class Tally {
  readonly progress: Progress;
  /** How many missions have ended or wait. */
  rested = 0;
  readonly #missions = { done: 0, waiting: 0, failed: 0, cancelled: 0 };
  readonly #count: number;
  readonly #json: boolean;
  #needsApproval = false;

  /** `applied` counts the effects of this run, which show that one long mission is moving. */
  constructor(count: number, json: boolean, applied: () => number) {
    this.#count = count;
    this.#json = json;
    this.progress = new Progress(
      () => `${figure(this.rested)} of ${counted(count, "mission")}, ${counted(applied(), "effect")}`,
    );
  }

  get failed(): boolean {
    return this.#missions.failed > 0;
  }

  async report(result: MissionResult): Promise<void> {
    this.#missions[result.status]++;
    this.#needsApproval ||= result.waiting?.some(({ on }) => on === "person") === true;
    this.progress.clear();
    if (this.#json) printJson(result);
    else printResult(result);
    await drained();
  }

  summary(): string {
    const parts = Object.entries(this.#missions).flatMap(([status, count]) =>
      count > 0 ? `${figure(count)} ${status}` : [],
    );
    const totals = `${counted(this.#count, "mission")}${parts.length > 0 ? `: ${parts.join(", ")}` : ""}.`;
    return this.#needsApproval ? `${totals} See pawl approvals, answer, and run this again.` : totals;
  }
}

const brief = (value: unknown) => clip(JSON.stringify(value), 200);

function printResult({ id, status, output, reason, effects, refusals, waiting = [], omitted }: MissionResult): void {
  print(`${id}  ${status}${output === null ? "" : `  ${brief(output)}`}${reason ? `  ${reason}` : ""}`);
  if (omitted) print(`    ${omitted} earlier effects and refusals are not listed`);
  for (const each of [...refusals.map((refusal) => ({ ...refusal, status: "refused" })), ...effects]) {
    const why = each.reason ? `, ${each.code}: ${each.reason}` : "";
    print(`    ${each.undo ? "undo of " : ""}${each.action} ${brief(each.input)} ${each.status}${why}`);
  }
  for (const wait of waiting) {
    // A message's id is its name, and not that of something which waits.
    const subject = wait.id && wait.on !== "message" ? wait.id : "it";
    print(`    ${subject} waits (${wait.on}): ${wait.reason}`);
  }
}

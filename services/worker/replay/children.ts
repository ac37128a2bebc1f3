// Decides which child task belongs to a call of `delegate`: the one that was asked the same, or else the next in order.
import { type History, storedName } from "./history.ts";
import type { CallOrigin, Turns } from "./turns.ts";

export type ChildMatch = { child: string } | { problem: string };

const ANOTHER_INPUT =
  "it follows a timer or I/O of the worker's own, and an earlier attempt gave a child of that name another input. " +
  "Give each child its own name, and put what its input is made from in record";

/** The calls of one name, within one attempt. */
export class ChildUses {
  readonly #name: string;
  readonly #turns: Turns;
  /** What each child of an earlier attempt was asked, until a call claims it. */
  readonly #unclaimed = new Map<string, string>();
  readonly #claimed = new Set<string>();
  #firstFreeUse = 1;

  constructor(name: string, history: History, turns: Turns) {
    this.#name = name;
    this.#turns = turns;
    for (const [child, asked] of history.children) if (child.split("#")[0] === name) this.#unclaimed.set(child, asked);
  }

  /** Calls `onMatch` at once, or else as soon as the other branches have claimed their children. */
  match(origin: CallOrigin, asked: string, onMatch: (match: ChildMatch) => void): void {
    const next = this.#nextFree();
    const same = this.#unclaimed.get(next) === asked ? next : this.#childAsked(asked);
    if (same !== undefined) return onMatch(this.#claim(same));
    // An input may change between attempts, as when it comes from a `read`. In a repeated order, its place still tells.
    if (!origin.afterLate) return onMatch(this.#claim(next));
    this.#turns.matchLater((stage) => {
      const isTaken = this.#unclaimed.has(this.#nextFree());
      if (isTaken && stage !== "timedOut") return false;
      onMatch(isTaken && origin.late ? { problem: ANOTHER_INPUT } : this.#claim(this.#nextFree()));
      return true;
    });
  }

  #childAsked(asked: string): string | undefined {
    for (const [child, earlier] of this.#unclaimed) if (earlier === asked) return child;
    return undefined;
  }

  #nextFree(): string {
    for (; ; this.#firstFreeUse++) {
      const child = storedName({ name: this.#name, use: this.#firstFreeUse, branch: "", parent: "" });
      if (!this.#claimed.has(child)) return child;
    }
  }

  #claim(child: string): ChildMatch {
    this.#unclaimed.delete(child);
    this.#claimed.add(child);
    return { child };
  }
}

// Decides which recorded value belongs to a call of `record`. A name can be used many times, in loops and in branches.
import { type CallName, type History, type KeptValue, recordKey, type Timing } from "./history.ts";
import { type Marker, setMarker } from "./lineage.ts";
import type { CallOrigin, Turns } from "./turns.ts";

export type RecordMatch = { call: CallName; timing: Timing; kept: KeptValue | undefined } | { problem: string };

const UNORDERED =
  "branches reach it after timers or I/O of their own, so their order cannot be repeated. " +
  "Give each branch its own name, or put that I/O in record";
const UNCLAIMED =
  "this attempt reached it another way than the attempt that recorded it, and cannot tell whose value that is. " +
  "Give each branch its own name";

/** The calls of one name, within one attempt or one `compute`. */
export class RecordUses {
  readonly #name: string;
  readonly #parent: string;
  readonly #history: History;
  readonly #turns: Turns;
  readonly #kept: readonly KeptValue[];
  readonly #unclaimed: Map<string, KeptValue>;
  /** How many calls each branch has made. */
  readonly #counts = new Map<string, number>();
  /** The last use that was recorded with no branch and no timing. */
  readonly #lastPlainUse: number;
  #calls = 0;
  #lastLateCall: Marker | undefined;

  constructor(name: string, parent: string, history: History, turns: Turns) {
    this.#name = name;
    this.#parent = parent;
    this.#history = history;
    this.#turns = turns;
    this.#kept = history.valuesNamed(name, parent);
    this.#unclaimed = new Map(this.#kept.map((kept) => [recordKey(kept), kept]));
    this.#lastPlainUse = Math.max(0, ...this.#kept.map(({ use, branch, timing }) => (branch || timing ? 0 : use)));
  }

  /** Calls `onMatch` at once, or else as soon as the other branches have claimed their values. */
  match(origin: CallOrigin, onMatch: (match: RecordMatch) => void): void {
    this.#calls++;
    const call = this.#nameCall(origin.branch);
    const timing = this.#timingOf(call, origin);
    const key = recordKey(call);
    const kept = this.#unclaimed.get(key);
    this.#unclaimed.delete(key);
    if (this.#isUnordered(call, origin, timing, kept)) return onMatch({ problem: UNORDERED });
    if (kept || this.#history.errorOf(key) || this.#unclaimed.size === 0) return onMatch({ call, timing, kept });
    this.#turns.matchLater((stage) => {
      const [other] = [...this.#unclaimed.values()].filter(({ branch }) => branch && branch !== call.branch);
      if (other && stage === "running") return false;
      if (!other) onMatch({ call, timing, kept: undefined });
      else if (this.#isSameCall(call, other)) onMatch(this.#claim(other));
      else if (stage === "timedOut") onMatch({ problem: UNCLAIMED });
      else return false;
      return true;
    });
  }

  close(): void {
    this.#lastLateCall?.drop();
  }

  #nameCall(branch: string): CallName {
    const next = (branch: string) => ({
      name: this.#name,
      parent: this.#parent,
      branch,
      use: (this.#counts.get(branch) ?? 0) + 1,
    });
    // A value with no branch was recorded before any two calls were open, or by a release that told no branches apart.
    const isPlain = next("").use <= this.#lastPlainUse && !this.#unclaimed.has(recordKey(next(branch)));
    const call = next(isPlain ? "" : branch);
    this.#counts.set(call.branch, call.use);
    return call;
  }

  #timingOf({ branch, use }: CallName, { late, afterLate }: CallOrigin): Timing {
    if (branch || !afterLate) return "";
    const follows = this.#lastLateCall?.reachesHere() ?? true;
    const earlier = this.#lastLateCall;
    this.#lastLateCall = setMarker();
    earlier?.drop();
    if (!follows) return "unordered";
    return late && (use > 1 || this.#turns.concurrent) ? "late" : "";
  }

  /** Whether a value of this name was recorded, and chance alone would decide which branch gets it. */
  #isUnordered(call: CallName, origin: CallOrigin, timing: Timing, kept: KeptValue | undefined): boolean {
    if (call.branch || this.#kept.length === 0) return false;
    if (timing === "unordered" || this.#kept.some((other) => other.timing === "unordered")) return true;
    if (!kept || kept.timing || this.#unclaimed.size === 0) return false;
    // It was first recorded in a turn. This call has either overtaken that turn, or follows one of unknown order.
    const overtakes = origin.late && this.#turns.concurrent && this.#kept.some((other) => other.timing === "late");
    return overtakes || (origin.unranked && this.#lastPlainUse > call.use);
  }

  /** A name that is used only once is that call's, unless its branch ran again and this call is from another. */
  #isSameCall(call: CallName, kept: KeptValue): boolean {
    if (this.#calls > 1 || this.#kept.length > 1) return false;
    return !(this.#turns.branches.has(kept.branch) && this.#history.knows(call.branch));
  }

  #claim(kept: KeptValue): RecordMatch {
    this.#unclaimed.delete(recordKey(kept));
    return { call: kept, timing: kept.timing, kept };
  }
}

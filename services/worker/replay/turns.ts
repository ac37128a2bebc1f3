// Gives a worker's code its answers one at a time, in the order that earlier attempts got them.
//
// A turn is one answer and all that the code does with it before it must wait again. With the same turns in the same
// order, the code makes the same calls, and every Promise combinator gives what it gave.

import { asError } from "../../../infra/async/strays.ts";
import { reasonOf } from "../../../infra/secrets/redact.ts";
import type { Cancel, Clock } from "../../../infra/time/clock.ts";
import { clip } from "../../../schemas/events/parts.ts";
import type { History } from "./history.ts";
import { afterMicrotasks } from "./lineage.ts";

/** How long a replay waits for a call that is still behind a timer or I/O of the worker's own. */
const LATE_CALL_TIMEOUT_MS = 5_000;
const LAST = Number.POSITIVE_INFINITY;

/** Where in the worker's code a call comes from. */
export interface CallOrigin {
  /** The key of the last answer on the way here that came while another call was open, or empty. */
  branch: string;
  /** It is made between turns, so it follows a timer or I/O of the worker's own. */
  late: boolean;
  /** It is late, or follows a call that was. */
  afterLate: boolean;
  /** It follows an answer that has no place in the history, and that overtook another call. */
  unranked: boolean;
}

export interface Answering<T> {
  key: string;
  /** `onParked` says that the answer will be long in coming, so that no other should wait for it. */
  get(onParked: () => void): T | Promise<T>;
  /** For an answer with no place in the history. The default is after all others. */
  rank?: number | undefined;
  /** Records the value, which gives it its place in the history. */
  keep?: (() => void) | undefined;
}

/**
 * Tries to match a call that resembles recorded ones, and returns whether it did. Such a call has to wait until the rest
 * of the code has claimed its own values. The stage is `idle` once no other code can run, and `timedOut` once no late
 * call has come within `LATE_CALL_TIMEOUT_MS` either.
 */
type PendingMatch = (stage: MatchStage) => boolean;
type MatchStage = "running" | "idle" | "timedOut";

interface OpenCall {
  key: string;
  rank: number;
  origin: CallOrigin;
  overlapped: boolean;
  keep?: (() => void) | undefined;
  /** Set once the answer is there. */
  deliver?: () => void;
  error?: Error;
}

const START: CallOrigin = { branch: "", late: false, afterLate: false, unranked: false };
const BETWEEN_TURNS: CallOrigin = { branch: "", late: true, afterLate: true, unranked: false };

export class Turns {
  /** The keys of the calls that this attempt has answered while another was open. */
  readonly branches = new Set<string>();
  readonly #history: History;
  readonly #clock: Clock;
  readonly #onRest: () => void;
  readonly #open = new Set<OpenCall>();
  /** The open calls that have a place in the history, the first place first. */
  readonly #ranked: OpenCall[] = [];
  /** The other open calls whose answer is there, in the order in which it came. */
  readonly #ready = new Set<OpenCall>();
  /** The open calls that the history has not been told of. */
  readonly #unnoted = new Set<OpenCall>();
  readonly #pendingMatches = new Set<PendingMatch>();
  /** The keys of late calls that the history has and this attempt has yet to make. */
  readonly #expected: Set<string>;
  #turn: CallOrigin | undefined;
  #scheduled = false;
  #closed = false;
  #cancelWait: Cancel | undefined;

  /** The first turn begins at once. `onRest` is called whenever no turn is left to take. */
  constructor(history: History, clock: Clock, expected: Set<string>, onRest: () => void) {
    this.#history = history;
    this.#clock = clock;
    this.#expected = expected;
    this.#onRest = onRest;
    this.#turn = START;
    this.#schedule();
  }

  get origin(): CallOrigin {
    return this.#turn ?? BETWEEN_TURNS;
  }

  get concurrent(): boolean {
    return this.#open.size + this.#pendingMatches.size + this.branches.size > 0;
  }

  /** Whether the code can still move without news from outside. */
  get moving(): boolean {
    return this.#scheduled || this.#cancelWait !== undefined;
  }

  answer<T>(origin: CallOrigin, { key, get, rank, keep }: Answering<T>): Promise<T> {
    const history = this.#history;
    const call: OpenCall = { key, origin, keep, rank: history.rankOf(key) ?? rank ?? LAST, overlapped: false };
    this.#begin(call);
    return new Promise<T>((resolve, reject) => {
      const onValue = (value: T) => {
        // What threw before and works now is news, and must not overtake the answers that the code acted on.
        if (history.errorOf(key)) this.#unrank(call);
        this.#arrive(call, () => resolve(value));
      };
      const onError = (thrown: unknown) => {
        call.error = asError(thrown);
        this.#arrive(call, () => reject(thrown));
      };
      (async () => get(() => this.#unrank(call)))().then(onValue, onError);
    });
  }

  matchLater(tryMatch: PendingMatch): void {
    if (tryMatch("running")) return;
    this.#pendingMatches.add(tryMatch);
    this.#schedule();
  }

  /** No more answers are given. Values that were computed and not yet delivered are kept for the next attempt. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#cancelWait?.();
    for (const call of this.#ready) if (!call.error) call.keep?.();
  }

  #begin(call: OpenCall): void {
    // With two or more open, all of them are marked already.
    if (this.#open.size === 1) for (const other of this.#open) other.overlapped = true;
    call.overlapped = this.#open.size + this.#pendingMatches.size > 0;
    this.#open.add(call);
    this.#unnoted.add(call);
    this.#expected.delete(call.key);
    if (call.rank === LAST) return;
    this.#ranked.splice(this.#ranked.findLastIndex(({ rank }) => rank <= call.rank) + 1, 0, call);
  }

  #arrive(call: OpenCall, deliver: () => void): void {
    call.deliver = deliver;
    if (call.rank === LAST) this.#ready.add(call);
    this.#schedule();
  }

  #unrank(call: OpenCall): void {
    if (call.rank === LAST || !this.#open.has(call)) return;
    this.#ranked.splice(this.#ranked.indexOf(call), 1);
    call.rank = LAST;
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    afterMicrotasks(() => this.#step());
  }

  #step(): void {
    this.#scheduled = false;
    this.#turn = undefined;
    if (this.#closed) return;
    if (this.#retryMatches("running")) return;
    const [firstReady] = this.#ready;
    const next = this.#ranked[0] ?? firstReady;
    if (next?.deliver) return this.#awaitsLateCall(next) ? this.#waitForLateCalls() : this.#take(next);
    if (next || this.#pendingMatches.size === 0) return this.#onRest();
    if (this.#expected.size > 0 || !this.#retryMatches("idle")) this.#waitForLateCalls();
  }

  /** Whether an answer that came before this one belongs to a call that the code has not reached yet. */
  #awaitsLateCall({ key, rank }: OpenCall): boolean {
    if (this.#expected.size === 0 || !this.#history.knows(key)) return false;
    return [...this.#expected].some((other) => (this.#history.rankOf(other) ?? LAST) < rank);
  }

  /** When the patience runs out, the code is taken to have gone another way, as a retry may. */
  #waitForLateCalls(): void {
    const giveUp = () => {
      this.#cancelWait = undefined;
      this.#expected.clear();
      if (!this.#retryMatches("idle")) this.#retryMatches("timedOut");
      this.#schedule();
    };
    const clock = this.#clock;
    this.#cancelWait ??=
      clock.afterRealTime?.(LATE_CALL_TIMEOUT_MS, giveUp) ?? clock.after(LATE_CALL_TIMEOUT_MS, giveUp);
  }

  #retryMatches(stage: MatchStage): boolean {
    for (const tryMatch of this.#pendingMatches) {
      if (!tryMatch(stage)) continue;
      this.#pendingMatches.delete(tryMatch);
      this.#stopWaiting();
      this.#schedule();
      return true;
    }
    return false;
  }

  #stopWaiting(): void {
    this.#cancelWait?.();
    this.#cancelWait = undefined;
  }

  #take(call: OpenCall): void {
    const { key, origin, overlapped } = call;
    const isNew = call.rank === LAST || this.#history.rankOf(key) === undefined;
    if (call.rank !== LAST) this.#ranked.shift();
    for (const calls of [this.#open, this.#ready, this.#unnoted]) calls.delete(call);
    this.#stopWaiting();
    if (isNew || call.error) this.#note(call);
    if (overlapped) this.branches.add(key);
    const unranked = call.rank === LAST && this.#open.size > 0;
    this.#turn = { branch: overlapped ? key : origin.branch, late: false, afterLate: origin.afterLate, unranked };
    call.deliver?.();
    this.#schedule();
  }

  #note({ key, origin, overlapped, keep, error, rank }: OpenCall): void {
    const history = this.#history;
    if (origin.late || !keep || error) {
      for (const other of this.#unnoted) history.noteOpen(other.key);
      this.#unnoted.clear();
    }
    if (!error) {
      if (keep) keep();
      else if (overlapped) history.noteAnswer(key, origin.late);
    } else if (!history.errorOf(key)?.stands && (keep || overlapped)) {
      if (rank === LAST) history.noteAnswer(key, origin.late && overlapped);
      history.noteError(key, clip(reasonOf(error), 200));
    }
  }
}

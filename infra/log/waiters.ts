// The readers that wait for a record, and the abort signals that can call them off.
import type { StoredRecord } from "./port.ts";

export interface Waiter {
  readonly from: number;
  readonly signal: AbortSignal;
  resolve(page: StoredRecord[]): void;
  reject(error: unknown): void;
}

/** Waiters grouped by the `Place` that they watch. A waiter is forgotten as soon as it is settled. */
export class Waiters<Place> {
  readonly #byPlace = new Map<Place, Set<Waiter>>();
  // One listener serves all the waiters of a signal: Node warns of a leak at the eleventh.
  readonly #bySignal = new Map<AbortSignal, Set<Waiter>>();

  readonly #onAbort = (event: Event) => {
    for (const waiter of this.#bySignal.get(event.target as AbortSignal) ?? []) waiter.resolve([]);
  };

  get isEmpty(): boolean {
    return this.#bySignal.size === 0;
  }

  /** The caller has checked that `signal` is not yet aborted. */
  add(place: Place, from: number, signal: AbortSignal): Promise<StoredRecord[]> {
    return new Promise((resolve, reject) => {
      const waiter: Waiter = {
        from,
        signal,
        resolve: (page) => {
          this.#forget(place, waiter);
          resolve(page);
        },
        reject: (error) => {
          this.#forget(place, waiter);
          reject(error);
        },
      };
      if (!this.#bySignal.has(signal)) signal.addEventListener("abort", this.#onAbort);
      groupOf(this.#bySignal, signal).add(waiter);
      groupOf(this.#byPlace, place).add(waiter);
    });
  }

  has(place: Place): boolean {
    return this.#byPlace.has(place);
  }

  at(place: Place): Iterable<Waiter> {
    return this.#byPlace.get(place) ?? [];
  }

  all(): Waiter[] {
    return [...this.#bySignal.values()].flatMap((group) => [...group]);
  }

  #forget(place: Place, waiter: Waiter): void {
    leaveGroup(this.#byPlace, place, waiter);
    leaveGroup(this.#bySignal, waiter.signal, waiter);
    if (!this.#bySignal.has(waiter.signal)) waiter.signal.removeEventListener("abort", this.#onAbort);
  }
}

function groupOf<Key>(groups: Map<Key, Set<Waiter>>, key: Key): Set<Waiter> {
  let group = groups.get(key);
  if (!group) {
    group = new Set();
    groups.set(key, group);
  }
  return group;
}

function leaveGroup<Key>(groups: Map<Key, Set<Waiter>>, key: Key, waiter: Waiter): void {
  const group = groups.get(key);
  group?.delete(waiter);
  if (group?.size === 0) groups.delete(key);
}

// A core's timers. `evolve` sets and clears them; when one is due, the shell gives it to `decide` as an input.
import type { Tables } from "./store.ts";
import type { Table } from "./table.ts";

/** A timer for this time fires before the next input. Cores use it to keep each entry small: one step, then the next. */
export const AT_ONCE = 0;

export class Timers {
  /** No timer is due before this. */
  earliest = Number.POSITIVE_INFINITY;
  readonly #times: Table<number>;
  readonly #due = new Set<string>();

  constructor(tables: Tables) {
    this.#times = tables.resident("shell.timers");
    this.collect(AT_ONCE);
  }

  get(key: string): number | undefined {
    return this.#times.get(key);
  }

  set(key: string, at: number): void {
    this.#times.set(key, at);
    if (at === AT_ONCE) {
      this.#due.add(key);
    } else {
      this.#due.delete(key);
      this.earliest = Math.min(this.earliest, at);
    }
  }

  clear(key: string): void {
    if (this.#times.get(key) === undefined) return;
    this.#times.delete(key);
    this.#due.delete(key);
  }

  bringForward(byMs: number): void {
    for (const [key, at] of this.#times.entries()) if (at !== AT_ONCE) this.set(key, Math.max(1, at - byMs));
  }

  /** Finds the timers that are due. Most are cleared long before, so a scan now and then is cheaper than a heap. */
  collect(now: number): void {
    const due: [string, number][] = [];
    this.earliest = Number.POSITIVE_INFINITY;
    this.#times.forEach((at, key) => {
      if (at <= now) due.push([key, at]);
      else this.earliest = Math.min(this.earliest, at);
    });
    for (const [key] of due.sort((a, b) => a[1] - b[1])) this.#due.add(key);
  }

  nextDue(): string | undefined {
    return this.#due.size === 0 ? undefined : this.#due.values().next().value;
  }
}

/** A timer's key is a kind, a colon, and what it is about. */
export function splitTimer(key: string): [kind: string, subject: string] {
  const colon = key.indexOf(":");
  return [key.slice(0, colon), key.slice(colon + 1)];
}

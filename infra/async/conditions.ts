/** Lets callers wait for a condition on some state, which its owner re-checks when that state changes. */
export class Conditions {
  #waiting = new Set<{ holds: () => boolean; resolve: () => void }>();

  get idle(): boolean {
    return this.#waiting.size === 0;
  }

  until(holds: () => boolean): Promise<void> {
    if (holds()) return Promise.resolve();
    return new Promise((resolve) => this.#waiting.add({ holds, resolve }));
  }

  check(): void {
    if (this.idle) return;
    for (const waiter of this.#waiting) {
      if (!waiter.holds()) continue;
      this.#waiting.delete(waiter);
      waiter.resolve();
    }
  }
}

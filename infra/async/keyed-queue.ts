/** Runs the jobs that share a key one after another. Jobs with different keys do not wait for each other. */
export class KeyedQueue {
  readonly #last = new Map<string, Promise<unknown>>();

  run<T>(key: string, job: () => Promise<T>): Promise<T> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(job, job);
    this.#last.set(key, result);
    return result.finally(() => {
      if (this.#last.get(key) === result) this.#last.delete(key);
    });
  }
}

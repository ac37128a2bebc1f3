// Everything that runs on one connection, and how it all stops: in good order, or at once when the log fails.
import type { Host } from "../../infra/shell/host.ts";
import type { Running } from "../../infra/shell/running.ts";

/** Longer than an action's default time-out, so that a call under way can record its outcome. */
const FINISH_WITHIN_MS = 35_000;

export class Lifetime {
  /** Resolves once everything has stopped, with the failure that stopped it if there was one. */
  readonly stopped: Promise<Error | undefined>;
  readonly #host: Host;
  readonly #parts: Pick<Running, "finish" | "close">[];
  #closing: Promise<void> | undefined;

  constructor(host: Host) {
    const { hub } = host;
    this.#host = host;
    this.#parts = [host.artifacts];
    this.stopped = new Promise((resolve) => {
      hub.signal.addEventListener("abort", () => {
        for (const part of this.#parts) part.close();
        const done = () => resolve(hub.failure);
        hub.log.close().then(done, done);
      });
    });
  }

  /** Parts are finished in the reverse of the order in which they were added. */
  add<Part extends Pick<Running, "finish" | "close">>(part: Part): Part {
    if (this.#host.hub.signal.aborted) part.close();
    else this.#parts.unshift(part);
    return part;
  }

  /** Runs a step of starting up. If it fails, whatever has started is stopped. */
  async starting<T>(step: Promise<T>): Promise<T> {
    try {
      return await this.#host.hub.guard(step);
    } catch (error) {
      this.#host.hub.fail(error);
      await this.stopped;
      throw error;
    }
  }

  close(): Promise<void> {
    this.#closing ??= this.#finish();
    return this.#closing;
  }

  async #finish(): Promise<void> {
    const { hub } = this.#host;
    const cancel = hub.clock.after(FINISH_WITHIN_MS, () => hub.stop());
    const finishAll = async () => {
      for (const part of this.#parts) await part.finish();
      await hub.synced();
    };
    if (!hub.signal.aborted) finishAll().then(() => hub.stop(), hub.fail);
    await this.stopped;
    cancel();
  }
}

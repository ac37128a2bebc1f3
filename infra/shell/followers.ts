// A read model over several partitions, started only when it is first asked for. A process that never asks pays nothing.

import type { FollowerHost, FollowerOptions, Projection } from "./follower.ts";
import { Follower } from "./follower.ts";
import type { Running } from "./running.ts";
import { eachPartition } from "./running.ts";

export class LazyFollowers<P extends Projection> implements Running {
  readonly ready = Promise.resolve();
  readonly #start: () => Follower<P>[];
  #followers: Follower<P>[] | undefined;

  /** It follows every partition, unless `options` names one. */
  constructor(host: FollowerHost, options: Omit<FollowerOptions<P>, "partition"> & { partition?: number }) {
    const partitions = options.partition === undefined ? eachPartition(host.hub, Number) : [options.partition];
    this.#start = () => partitions.map((partition) => new Follower(host, { ...options, partition }));
  }

  /** The projection of each partition, once it has taken all that the log now holds. Empty after `close`. */
  async caughtUp(): Promise<P[]> {
    this.#followers ??= this.#start();
    await Promise.all(this.#followers.map((follower) => follower.catchUp()));
    return this.#followers.map(({ projection }) => projection);
  }

  async finish(): Promise<void> {
    await Promise.all(this.#followers?.map((follower) => follower.finish()) ?? []);
  }

  close(): void {
    for (const follower of this.#followers ?? []) follower.close();
    this.#followers = [];
  }
}

// Keeps the six records up to date from the first time that they are asked for. A colony that never asks pays nothing.
import { Follower } from "../../infra/shell/follower.ts";
import type { Host } from "../../infra/shell/host.ts";
import { eachPartition, type Running } from "../../infra/shell/running.ts";
import type { Tables } from "../../infra/shell/store.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import { project } from "./project.ts";
import { openRecords, type Page, recordsOf } from "./tables.ts";

function projection(store: Tables) {
  const tables = openRecords(store);
  const onEvent = (delivery: Delivery) => project(tables, delivery);
  return { tables, topics: ["missions", "verdicts"] as const, early: false, onEvent };
}

export class RecordReader implements Running {
  readonly ready = Promise.resolve();
  readonly #host: Host;
  #followers: Follower<ReturnType<typeof projection>>[] = [];

  constructor(host: Host) {
    this.#host = host;
  }

  /** Undefined if there is no such mission. */
  async read(mission: string, page: Page) {
    const { hub } = this.#host;
    hub.signal.throwIfAborted();
    if (this.#followers.length === 0) {
      const options = { name: "records", layout: 1, project: projection };
      this.#followers = eachPartition(hub, (partition) => new Follower(this.#host, { ...options, partition }));
    }
    await hub.guard(hub.synced().then(() => Promise.all(this.#followers.map((follower) => follower.catchUp()))));
    return this.#followers.map((follower) => recordsOf(follower.projection.tables, mission, page)).find(Boolean);
  }

  async finish(): Promise<void> {
    await Promise.all(this.#followers.map((follower) => follower.finish()));
  }

  close(): void {
    for (const follower of this.#followers) follower.close();
  }
}

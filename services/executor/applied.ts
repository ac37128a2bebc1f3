// The latest effects of each action that the log shows as applied. A lookup is tried on these before it is believed.
import { Follower } from "../../infra/shell/follower.ts";
import type { Host } from "../../infra/shell/host.ts";
import { eachPartition } from "../../infra/shell/running.ts";
import type { Tables } from "../../infra/shell/store.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Effect } from "./state.ts";

/** More than one, since the target may have deleted a record or not show it yet. */
const KEPT = 5;

export type Sent = Pick<Effect, "key" | "mission" | "scope" | "action" | "input">;
type Applied = Sent & { at: number };

function project(tables: Tables) {
  const open = tables.resident<Sent>("open");
  const latest = tables.resident<Applied[]>("latest");
  function onEvent(delivery: Delivery): void {
    const { event, entry } = delivery as Delivery<"effects">;
    if (event.type === "EffectStarted") {
      const { key, mission, scope, action, input } = event;
      if (!event.undoes) return open.set(key, { key, mission, scope, action, input });
      // The target may no longer show an effect that was undone.
      const stands = (effect: Sent) => effect.mission !== mission || effect.input.text !== input.text;
      latest.set(action, (latest.get(action) ?? []).filter(stands));
    } else if (event.type === "EffectApplied" || event.type === "EffectFailed" || event.type === "EffectSkipped") {
      const sent = open.get(event.key);
      if (!sent) return;
      open.delete(event.key);
      if (event.type !== "EffectApplied") return;
      latest.set(sent.action, [{ ...sent, at: entry.at }, ...(latest.get(sent.action) ?? [])].slice(0, KEPT));
    }
  }
  return { topics: ["effects"] as const, early: false, onEvent, latest };
}

export class AppliedEffects {
  readonly #host: Host;
  /** Started at first use, since most runs never have an effect in doubt. */
  #followers: Follower<ReturnType<typeof project>>[] | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  /** The newest come first. */
  async latest(action: string): Promise<Sent[]> {
    this.#followers ??= eachPartition(
      this.#host.hub,
      (partition) => new Follower(this.#host, { name: "executor.applied", layout: 1, partition, project }),
    );
    await Promise.all(this.#followers.map((follower) => follower.catchUp()));
    const applied = this.#followers.flatMap(({ projection }) => projection.latest.get(action) ?? []);
    return applied.sort((one, other) => other.at - one.at).slice(0, KEPT);
  }

  async finish(): Promise<void> {
    await Promise.all(this.#followers?.map((follower) => follower.finish()) ?? []);
  }

  close(): void {
    for (const follower of this.#followers ?? []) follower.close();
    this.#followers ??= [];
  }
}

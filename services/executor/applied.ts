// The latest effects of each action that the log shows as applied. A lookup is tried on these before it is believed.
import { LazyFollowers } from "../../infra/shell/followers.ts";
import type { Host } from "../../infra/shell/host.ts";
import type { Tables } from "../../infra/shell/store.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { OpenEffectState } from "./state.ts";

/** More than one, since the target may have deleted a record or not show it yet. */
const KEPT = 5;

export type Sent = Pick<OpenEffectState, "key" | "mission" | "scope" | "action" | "input">;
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

export class AppliedEffects extends LazyFollowers<ReturnType<typeof project>> {
  constructor(host: Host) {
    super(host, { name: "executor.applied", layout: 1, project });
  }

  /** The newest come first. */
  async latest(action: string): Promise<Sent[]> {
    const applied = (await this.caughtUp()).flatMap(({ latest }) => latest.get(action) ?? []);
    return applied.sort((one, other) => other.at - one.at).slice(0, KEPT);
  }
}

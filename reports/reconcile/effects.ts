// Every effect that the executor ever started, by key. It is a cache, so a later reconciliation reads only what is new.
import { Follower } from "../../infra/shell/follower.ts";
import type { Host } from "../../infra/shell/host.ts";
import { eachPartition, type Running, together } from "../../infra/shell/running.ts";
import type { Tables } from "../../infra/shell/store.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Payload } from "../../schemas/events/parts.ts";

export interface EffectRow {
  key: string;
  action: string;
  mission: string;
  scope: string;
  proposal: string;
  undo: boolean;
  input: Payload;
  receipt: Payload | null;
  /** `open` is in flight, in doubt, accepted or unknown. `absent` surely did not happen. */
  status: "open" | "applied" | "absent";
  startedAt: number;
  /** The time and number of the last event that changed it. */
  changedAt: number;
  changedBy: number;
}

/** An undo's proposal is named after the effect's. */
const UNDO_SUFFIX = /-u$/;

function project(tables: Tables) {
  const effects = tables.paged<EffectRow>("effects");
  /** By proposal: the key of its undo. */
  const undos = tables.paged<string>("undos");
  function onEvent(delivery: Delivery): void {
    const { event, entry, number } = delivery as Delivery<"effects">;
    const changed = { changedAt: entry.at, changedBy: number };
    if (event.type === "EffectStarted") {
      const { key, action, mission, scope, proposal, input } = event;
      const undo = event.undoes !== null;
      const startedAt = effects.get(key)?.startedAt ?? entry.at;
      effects.set(key, {
        key,
        action,
        mission,
        scope,
        proposal,
        undo,
        input,
        receipt: null,
        status: "open",
        startedAt,
        ...changed,
      });
      if (undo) undos.set(proposal.replace(UNDO_SUFFIX, ""), key);
    } else if (event.type === "EffectApplied") {
      Object.assign(effects.edit(event.key), { status: "applied", receipt: event.receipt }, changed);
    } else if ((event.type === "EffectFailed" || event.type === "EffectSkipped") && effects.get(event.key)) {
      Object.assign(effects.edit(event.key), { status: "absent" }, changed);
    }
  }
  return { topics: ["effects"] as const, early: false, onEvent, effects, undos };
}

/** An effect, and whether the target's records can be held against it. */
export interface Known {
  effect: EffectRow;
  /** It had ended before the target was asked, and has not changed since. */
  settled: boolean;
  /** An undo of it was begun, after which a target may keep, change or drop its record. */
  undone: boolean;
}

export class Effects implements Running {
  readonly ready: Promise<void>;
  readonly finish: () => Promise<void>;
  readonly close: () => void;
  readonly #followers: Follower<ReturnType<typeof project>>[];
  /** By partition: the last event before the target was asked. */
  #marks: number[] = [];

  constructor(host: Host) {
    this.#followers = eachPartition(
      host.hub,
      (partition) => new Follower(host, { name: "reconcile", layout: 1, partition, project }),
    );
    ({ ready: this.ready, finish: this.finish, close: this.close } = together(this.#followers));
  }

  async catchUp(): Promise<void> {
    await Promise.all(this.#followers.map((follower) => follower.catchUp()));
  }

  /** Call just before the target is asked. */
  async mark(): Promise<void> {
    await this.catchUp();
    this.#marks = this.#followers.map(({ positions }) => positions.last("effects").number);
  }

  find(key: string): Known | undefined {
    for (const [partition, { projection }] of this.#followers.entries()) {
      const effect = projection.effects.get(key);
      if (!effect) continue;
      const undo = projection.undos.get(effect.proposal);
      return {
        effect,
        settled: effect.status !== "open" && effect.changedBy <= (this.#marks[partition] ?? 0),
        undone: undo !== undefined && projection.effects.must(undo).status !== "absent",
      };
    }
    return undefined;
  }

  /** The effects of an action that the target must have a record of. */
  *applied(action: string, since: number): Generator<Known> {
    for (const { projection } of this.#followers) {
      for (const row of projection.effects.scan()) {
        const known = row.action === action && !row.undo && row.startedAt >= since ? this.find(row.key) : undefined;
        if (known?.settled && known.effect.status === "applied") yield known;
      }
    }
  }
}

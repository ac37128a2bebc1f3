// Compares one action's effects with its target's own records, both ways.
//
// The log is read before the target is asked and again after. Only an effect that had ended before, and is the same
// after, can be a finding, so work in flight never is.

import { temporaryStore } from "../../infra/shell/store.ts";
import type { Clock } from "../../infra/time/clock.ts";
import type { Action } from "../../schemas/definitions/actions.ts";
import type { Finding } from "../../schemas/events/findings.ts";
import { type Held, MISSING, type Objection, objectionTo } from "./compare.ts";
import type { EffectRow, Effects, Known } from "./effects.ts";
import { listInto, lookUp } from "./target.ts";

/** What became of one key. */
export type Comparison = { key: string } & (
  | { result: "agrees" | "in flight" | "of another action" }
  | { result: "finding"; finding: Finding }
);

/** The target is asked for this much more, since its clock is not ours. */
const SKEW_MS = 60_000;
const LOOKUPS_AT_ONCE = 8;
const SPILL_EVERY_RECORDS = 10_000;

export class Reconciliation {
  readonly #action: Action;
  readonly #effects: Effects;
  readonly #clock: Clock;

  constructor(action: Action, effects: Effects, clock: Clock) {
    this.#action = action;
    this.#effects = effects;
    this.#clock = clock;
  }

  /** Effects begun before `since` are not looked for. Throws if the target cannot be asked. */
  async *run(since: number): AsyncGenerator<Comparison> {
    const { list, name, effect: performer } = this.#action;
    await this.#effects.mark();
    if (!list) return yield* this.#lookUpAll(this.#effects.applied(name, since));

    const store = temporaryStore("listed", 1);
    const listed = store.paged<Held>("listed");
    const askedAt = this.#clock.now();
    let records = 0;
    try {
      await listInto(listed, list, new Date(since - SKEW_MS), this.#clock, () => {
        if (++records % SPILL_EVERY_RECORDS === 0) store.stage();
      });
      await this.#effects.catchUp();
      for (const [key, held] of listed.pairs()) yield this.#compare(key, held, this.#effects.find(key));
      for (const known of this.#effects.applied(name, since)) {
        const { effect, undone } = known;
        if (listed.get(effect.key)) continue;
        // A listing may lag, as a report or a replica does.
        const recent = performer.lookup && effect.changedAt + (performer.landsWithinMs ?? 0) > askedAt;
        if (recent) yield* this.#lookUpAll([known]);
        else yield this.#result(effect.key, effect, undone ? undefined : MISSING);
      }
    } finally {
      store.close();
    }
  }

  async *#lookUpAll(all: Iterable<Known>): AsyncGenerator<Comparison> {
    let batch: Known[] = [];
    for (const known of all) {
      if (batch.push(known) < LOOKUPS_AT_ONCE) continue;
      yield* await this.#lookUp(batch);
      batch = [];
    }
    yield* await this.#lookUp(batch);
  }

  async #lookUp(batch: Known[]): Promise<Comparison[]> {
    const answers = await Promise.all(batch.map(({ effect }) => lookUp(this.#action, effect, this.#clock)));
    await this.#effects.catchUp();
    return batch.map(({ effect: { key } }, index) =>
      this.#compare(key, answers[index] ?? null, this.#effects.find(key)),
    );
  }

  #compare(key: string, held: Held | null, known: Known | undefined): Comparison {
    if (known && !known.settled) return { key, result: "in flight" };
    // Actions may share a listing, and a listing may show undos.
    if (known && known.effect.action !== this.#action.name) return { key, result: "of another action" };
    if (known?.undone || known?.effect.undo) return { key, result: "agrees" };
    return this.#result(key, known?.effect, held ? objectionTo(held, known?.effect) : MISSING);
  }

  #result(key: string, effect: EffectRow | undefined, objection: Objection | undefined): Comparison {
    if (!objection) return { key, result: "agrees" };
    const { kind, detail } = objection;
    const finding = {
      action: this.#action.name,
      key,
      kind,
      mission: effect?.mission ?? null,
      detail: detail.toWellFormed(),
    };
    return { key, result: "finding", finding };
  }
}

// One run of a worker's code, or of a `compute` within it, against the task's history.
import type { Clock } from "../../../infra/time/clock.ts";
import { type ChildMatch, ChildUses } from "./children.ts";
import { type History, shortDigest } from "./history.ts";
import { type RecordMatch, RecordUses } from "./records.ts";
import { type Answering, Turns } from "./turns.ts";

interface ReplayHost {
  history: History;
  clock: Clock;
  /** The code has done all that it can with the answers so far. */
  onRest(): void;
  /** The history does not say what the code was told, so the attempt must not go on. */
  onStuck(reason: string): void;
}

export class Replay {
  readonly turns: Turns;
  readonly #host: ReplayHost;
  readonly #parent: string;
  readonly #records = new Map<string, RecordUses>();
  readonly #children = new Map<string, ChildUses>();
  readonly #counts = new Map<string, number>();
  #closed = false;

  /** Make it just before the code starts. `parent` is the key of the `record` whose `compute` that is, or empty. */
  constructor(host: ReplayHost, parent: string) {
    this.#host = host;
    this.#parent = parent;
    this.turns = new Turns(host.history, host.clock, new Set(parent ? [] : host.history.late), host.onRest);
  }

  /** For a call with no name, which is told from others by what it asks, and then by its order. */
  ask<T>(what: string[], get: Answering<T>["get"]): Promise<T> {
    const asked = shortDigest(this.#parent, ...what);
    const use = (this.#counts.get(asked) ?? 0) + 1;
    this.#counts.set(asked, use);
    return this.turns.answer(this.turns.origin, { key: use === 1 ? asked : shortDigest(asked, use), get });
  }

  record<T>(name: string, answering: (match: Exclude<RecordMatch, Stuck>) => Answering<T>): Promise<T> {
    const uses = this.#records.get(name) ?? new RecordUses(name, this.#parent, this.#host.history, this.turns);
    this.#records.set(name, uses);
    return this.#named(`record("${name}")`, (onMatch) => uses.match(this.turns.origin, onMatch), answering);
  }

  delegate<T>(name: string, asked: string, answering: (match: Exclude<ChildMatch, Stuck>) => Answering<T>): Promise<T> {
    const uses = this.#children.get(name) ?? new ChildUses(name, this.#host.history, this.turns);
    this.#children.set(name, uses);
    return this.#named(`delegate("${name}")`, (onMatch) => uses.match(this.turns.origin, asked, onMatch), answering);
  }

  close(): void {
    this.#closed = true;
    this.turns.close();
    this.stopTracking();
  }

  stopTracking(): void {
    for (const uses of this.#records.values()) uses.close();
  }

  #named<Match extends object, T>(
    call: string,
    match: (onMatch: (match: Match | Stuck) => void) => void,
    answering: (match: Match) => Answering<T>,
  ): Promise<T> {
    const { origin } = this.turns;
    return new Promise((resolve, reject) => {
      if (this.#closed) return;
      match((found) => {
        if ("problem" in found) this.#host.onStuck(`cannot_replay: ${call}: ${found.problem}`);
        else this.turns.answer(origin, answering(found)).then(resolve, reject);
      });
    });
  }
}

interface Stuck {
  problem: string;
}

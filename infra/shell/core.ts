// The pure part of a service that owns a journal. Running, recovering and auditing all drive it through this file.
import type { Events, Observations } from "../../schemas/batches.ts";
import type { Journal, Topic } from "../../schemas/topics.ts";
import type { Delivery } from "../stream/delivery.ts";
import type { Tables } from "./store.ts";
import type { Timers } from "./timers.ts";

export interface LogPartition {
  logId: string;
  partition: number;
}

/** One of: an event, perhaps with what the shell observed of it; a timer; an observation alone. */
export interface Input<J extends Journal, Reads extends Topic = Topic> {
  /** Never less than the last input's. */
  at: number;
  cause: Delivery<Reads> | null;
  timer: string | null;
  observed: Observations[J] | null;
}

export interface CoreState {
  timers: Timers;
}

export interface Core<J extends Journal, State extends CoreState> {
  journal: J;
  /** Raised whenever a decision changes. Each claim names it, so that an audit knows whose decisions it reads. */
  version: number;
  /** Raised whenever the shape of the state changes. A cache of another layout is rebuilt from the log. */
  layout: number;
  reads: readonly Topic[];
  /** Whether an event is an input. It looks at the event alone, so an audit can tell that none was passed over. */
  takes(delivery: Delivery): boolean;
  open(tables: Tables, place: LogPartition): State;
  /** Changes nothing. Each event is evolved as soon as it is yielded, so the rest of the decision sees its effect. */
  decide(state: State, input: Input<J>): Iterable<Events[J]>;
  evolve(state: State, event: Events[J], at: number): void;
}

/** Decides and evolves. An entry is never empty, so that every input leaves its mark. */
export function step<J extends Journal, State extends CoreState>(
  core: Core<J, State>,
  state: State,
  input: Input<J>,
): Events[J][] {
  if (input.timer !== null) state.timers.clear(input.timer);
  const events: Events[J][] = [];
  for (const event of core.decide(state, input)) {
    core.evolve(state, event, input.at);
    events.push(event);
  }
  return events.length > 0 ? events : [{ type: "Noted" }];
}

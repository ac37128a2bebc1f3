// One mission's open spans. Every id follows from the log, so any process that reads it makes the same spans.
import { createHash } from "node:crypto";
import type { Tables } from "../../infra/shell/store.ts";
import { keyOf } from "../../infra/shell/table.ts";
import type { FinishedSpan } from "../../infra/telemetry/otlp.ts";

type Attributes = Record<string, string | number>;

interface OpenSpan extends Pick<FinishedSpan, "spanId" | "parentId" | "name" | "startedAt" | "events"> {
  attributes: Attributes;
  /** The names of its open phases. */
  phases: string[];
}

export interface SpanMoment {
  logId: string;
  mission: string;
  at: number;
  /** The number of the event in its journal. */
  number: number;
}

const FAILURES = ["failed", "lost", "unavailable"];
const MAX_EVENTS = 32;

export function openTraces(tables: Tables) {
  return { spans: tables.paged<OpenSpan>("spans"), proposers: tables.paged<string>("proposers") };
}

/** A `key` names a span within the mission. A phase is a span that cannot outlast its parent, such as a vote. */
export class Trace {
  readonly #state: ReturnType<typeof openTraces>;
  readonly #moment: SpanMoment;
  readonly #send: (span: FinishedSpan) => void;

  constructor(state: ReturnType<typeof openTraces>, moment: SpanMoment, send: (span: FinishedSpan) => void) {
    this.#state = state;
    this.#moment = moment;
    this.#send = send;
  }

  begin(key: string, parent: string | null, name: string, attributes: Attributes, idFrom = key): void {
    const ids = { spanId: this.#spanId(idFrom), parentId: parent === null ? null : this.#spanId(parent) };
    const span = { ...ids, name, startedAt: this.#moment.at, attributes, events: [], phases: [] };
    this.#state.spans.set(this.#row(key), span);
  }

  /** For a key that may be used again. Such a span cannot be a parent. */
  beginAnew(key: string, parent: string, name: string, attributes: Attributes = {}): void {
    this.begin(key, parent, name, attributes, keyOf(key, this.#moment.number));
  }

  end(key: string, outcome: string, more: Attributes = {}): void {
    const open = this.#state.spans.get(this.#row(key));
    if (!open) return;
    this.endPhases(key, "wait", "over");
    this.endPhases(key, "", "unanswered");
    this.#state.spans.delete(this.#row(key));
    const { logId, mission, at } = this.#moment;
    const { phases: _, ...span } = open;
    const attributes = Object.entries({ mission, ...span.attributes, ...more, outcome });
    this.#send({
      ...span,
      traceId: hexHash(keyOf(logId, mission), 32),
      endedAt: at,
      failed: FAILURES.includes(outcome),
      attributes: Object.fromEntries(attributes.map(([name, value]) => [`pawl.${name}`, value])),
    });
  }

  note(key: string, name: string): void {
    const open = this.#state.spans.get(this.#row(key));
    if (open && open.events.length < MAX_EVENTS) this.#edit(key).events.push({ name, at: this.#moment.at });
  }

  /** A phase that is open already goes on. */
  beginPhase(parent: string, name: string): void {
    const open = this.#state.spans.get(this.#row(parent));
    if (!open || open.phases.includes(name)) return;
    this.#edit(parent).phases.push(name);
    this.beginAnew(keyOf(parent, name), parent, name);
  }

  endPhase(parent: string, name: string, outcome: string): void {
    if (!this.#state.spans.get(this.#row(parent))) return;
    const open = this.#edit(parent);
    open.phases = open.phases.filter((phase) => phase !== name);
    this.end(keyOf(parent, name), outcome);
  }

  endPhases(parent: string, prefix: string, outcome: string): void {
    const phases = this.#state.spans.get(this.#row(parent))?.phases ?? [];
    for (const name of phases) if (name.startsWith(prefix)) this.endPhase(parent, name, outcome);
  }

  /** The key of the span under which the task's proposals go. */
  proposerOf(task: string): string | undefined {
    return this.#state.proposers.get(this.#row(task));
  }

  setProposer(task: string, key: string | null): void {
    if (key === null) this.#state.proposers.delete(this.#row(task));
    else this.#state.proposers.set(this.#row(task), key);
  }

  #edit(key: string): OpenSpan {
    return this.#state.spans.edit(this.#row(key));
  }

  #row(key: string): string {
    return keyOf(this.#moment.mission, key);
  }

  #spanId(key: string): string {
    return hexHash(keyOf(this.#moment.logId, this.#row(key)), 16);
  }
}

function hexHash(text: string, digits: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, digits);
}

// Holds the grants of this process's turns, and makes their calls. If a call comes for a turn that another process opened,
// or whose grant has run out, this takes the turn over. The orchestrator refuses that once the turn is superseded.

import { KeyedQueue } from "../../../infra/async/keyed-queue.ts";
import { keyOf } from "../../../infra/shell/table.ts";
import type { Delivery } from "../../../infra/stream/delivery.ts";
import type { InboxWriter } from "../../../infra/stream/hub.ts";
import type { SessionEffect } from "../../../schemas/api/turns.ts";
import type { Action, Fact } from "../../../schemas/definitions/actions.ts";
import { nameAmong } from "../../../schemas/definitions/release.ts";
import { SESSION_WORKER, TURN_IDLE_MS, turnPath } from "../../../schemas/definitions/session.ts";
import { InputError, LogError } from "../../../schemas/errors.ts";
import { proposalId } from "../../../schemas/ids.ts";
import { type AttemptGrant, type ProposalRequest, UNSAID } from "../../../services/worker/attempt.ts";
import { actionRequest, proposed } from "../../../services/worker/proposing.ts";
import type { Colony } from "../../define/colony.ts";
import { SESSION_PLAN } from "../../define/session.ts";
import type { Client } from "../client/client.ts";
import { checkName, Starter } from "../client/starting.ts";
import { sessionEffects } from "./effects.ts";
import { NO_REPEAT, TurnOutcomes } from "./outcomes.ts";
import { compareAcrossReleases } from "./releases.ts";
import type { TurnName, TurnOptions, TurnOutcome, TurnService } from "./turn.ts";

interface HeldTurn {
  grant: AttemptGrant;
  partition: number;
  /** How many proposals it has made under the grant. */
  index: number;
}

/** Calls of one turn that reach several gateways at once take its grant from each other. */
const MAX_TAKEOVERS = 20;
const REFUSALS: Record<string, string> = { superseded: "superseded", not_running: "mission_stopped" };

export class TurnHost implements TurnService {
  readonly #client: Client;
  readonly #colony: Colony;
  readonly #starter: Starter;
  readonly #outcomes: TurnOutcomes;
  readonly #writers = new Map<number, InboxWriter<"proposals">>();
  /** By session and path. */
  readonly #held = new Map<string, HeldTurn>();
  /** What has been granted to an opening that is under way, even if it is superseded already. */
  readonly #opening = new Map<string, HeldTurn | undefined>();
  readonly #queue = new KeyedQueue();

  constructor(client: Client, colony: Colony) {
    if (!colony.parts.workers.has(SESSION_WORKER))
      throw new InputError(
        `invalid_input: turns need a colony with no workers and no plans, and ${colony.name} has some`,
      );
    this.#client = client;
    this.#colony = colony;
    this.#starter = new Starter(client, colony);
    this.#outcomes = new TurnOutcomes(client);
    client.listeners.add((delivery, partition) => this.#onEvent(delivery, partition));
  }

  /** `scopes` are the only ones that the caller may use. */
  async open(options: TurnOptions, scopes?: readonly string[]): Promise<number> {
    const { session, id, by } = options ?? {};
    checkName("A turn's session", session);
    checkName("A turn's id", id);
    if (by !== undefined) checkName("A turn's by", by);
    const { grant } = await this.#queue.run(keyOf(session, turnPath(id)), () => this.#grant(options, null, scopes));
    return grant.attempt;
  }

  async propose(name: TurnName, action: Action, input: unknown, key: string | undefined): Promise<TurnOutcome> {
    const label = key === undefined ? null : checkName("An effect's key", key);
    const requestFor = (grant: AttemptGrant) => actionRequest({ grant, cites: new Set() }, action, input, label);
    let askedForRepeat = false;
    const outcome = await this.#ask(name, (grant) => {
      const request = requestFor(grant);
      const session = request.problem === null && this.#client.find(name.session);
      const earlier = session && compareAcrossReleases(session, action, request.value);
      if (!earlier || "problem" in earlier) return { ...request, ...earlier };
      askedForRepeat = true;
      return { ...request, ...earlier.repeats, given: "", contract: "", fieldTypes: "", onlyRepeat: true };
    });
    const isNew = askedForRepeat && "code" in outcome && outcome.code === NO_REPEAT;
    return isNew ? this.#ask(name, requestFor) : outcome;
  }

  async read(name: TurnName, fact: Fact, input: unknown): Promise<unknown> {
    const outcome = await this.#ask(name, ({ capability }) => ({
      kind: "read",
      name: nameAmong(capability.facts, fact),
      ...proposed(fact.input, input),
    }));
    if (outcome.status === "applied") return outcome.receipt;
    const { code, reason } =
      "code" in outcome ? outcome : { code: "fact_unavailable", reason: `it waits (${outcome.on})` };
    throw new InputError(`${code}: ${reason}`, { code });
  }

  effects(session: string): Promise<SessionEffect[]> {
    return sessionEffects(this.#client, session);
  }

  async close(name: TurnName): Promise<void> {
    const held = await this.#hold(name);
    if (!("grant" in held)) return;
    const { mission, task, attempt } = held.grant;
    this.#writer(held).send({ type: "TurnClosed", mission, attempt }, this.#client.seen(held.partition));
    await this.#client.until(mission, () => this.#held.get(keyOf(mission, task)) !== held);
  }

  async #ask(name: TurnName, requestFor: (grant: AttemptGrant) => ProposalRequest): Promise<TurnOutcome> {
    for (let tries = 0; tries < MAX_TAKEOVERS; tries++) {
      const held = await this.#hold(name);
      if (!("grant" in held)) return held;
      const { grant, partition } = held;
      const { mission, attempt } = grant;
      const index = ++held.index;
      const proposal = { type: "Proposed", mission, attempt, index, ...UNSAID, ...requestFor(grant) } as const;
      const sent = this.#writer(held).send(proposal, this.#client.seen(partition).slice(0, 1));
      const outcome = await this.#outcomes.of(proposalId(partition, attempt, index), sent);
      if (outcome) return outcome;
      this.#drop(grant);
    }
    throw new LogError("The turn's calls keep going to other gateways. Try again.");
  }

  /** Gives a grant with time left, or the refusal of a turn that can have none. */
  #hold({ session, turn: id, opening }: TurnName): Promise<HeldTurn | TurnOutcome> {
    const key = keyOf(session, turnPath(id));
    return this.#queue.run(key, async () => {
      const held = this.#held.get(key);
      const leftMs = (held?.grant.expiresAt ?? 0) - this.#client.host.hub.clock.now();
      if (held?.grant.turn?.opening === opening && leftMs > TURN_IDLE_MS / 2) return held;
      await this.#client.mustFind(session);
      return this.#grant({ session, id }, opening).catch((error): TurnOutcome => {
        const code = error instanceof InputError && REFUSALS[error.code];
        if (!code) throw error;
        return { status: "refused", code, reason: error.message.replace(/^\w+: /, ""), rules: [] };
      });
    });
  }

  async #grant({ session, id, by, input }: TurnOptions, resumes: number | null, scopes?: readonly string[]) {
    const { hub, authority } = this.#client.host;
    const credential = await authority.credential({ principal: "worker", kind: "worker", roles: [] });
    const turn = (partition: number) => {
      const writer = this.#writers.get(partition) ?? hub.writer("proposals", partition, credential);
      this.#writers.set(partition, writer);
      return { id, by: by ?? null, holder: writer.id, release: this.#colony.parts.release().id, resumes };
    };
    const key = keyOf(session, turnPath(id));
    this.#opening.set(key, undefined);
    try {
      await this.#starter.start(input, { id: session, plan: SESSION_PLAN, by, scopes, turn });
      const held = this.#opening.get(key);
      if (held) return held;
      throw new LogError(`The turn ${id} of ${session} was not opened: no orchestrator answered. Try again.`);
    } finally {
      this.#opening.delete(key);
    }
  }

  #writer({ partition }: HeldTurn): InboxWriter<"proposals"> {
    const writer = this.#writers.get(partition);
    if (!writer) throw new Error("Broken invariant: a turn was granted to a writer that never was");
    return writer;
  }

  #onEvent(delivery: Delivery, partition: number): void {
    const { event } = delivery as Delivery<"missions">;
    if (event.type === "AttemptEnded" || event.type === "TaskEnded") this.#drop(event);
    if (event.type !== "AttemptGranted" || event.holder !== this.#writers.get(partition)?.id) return;
    const key = keyOf(event.mission, event.task);
    const held = { grant: event, partition, index: 0 };
    this.#held.set(key, held);
    if (this.#opening.has(key)) this.#opening.set(key, held);
  }

  #drop({ mission, task, attempt }: { mission: string; task: string; attempt: number | null }): void {
    if (this.#held.get(keyOf(mission, task))?.grant.attempt === attempt) this.#held.delete(keyOf(mission, task));
  }
}

const hosts = new WeakMap<Client, TurnHost>();

/** A process has one, so that its runtime and its gateway do not take turns from each other. */
export function turnHostOf(client: Client, colony: Colony): TurnHost {
  const host = hosts.get(client) ?? new TurnHost(client, colony);
  hosts.set(client, host);
  return host;
}

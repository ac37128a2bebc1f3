// One leased try at a task: it runs the user's code once, and ends with a result, a failure, or a wait.

import { LazyAbort } from "../../infra/async/abort.ts";
import { asError, withStrayHandler } from "../../infra/async/strays.ts";
import { reasonOf } from "../../infra/secrets/redact.ts";
import type { Host } from "../../infra/shell/host.ts";
import type { Cancel } from "../../infra/time/clock.ts";
import type { Of } from "../../schemas/batches.ts";
import { isRefused } from "../../schemas/definitions/actions.ts";
import { whyInputIsUnfit } from "../../schemas/definitions/holds.ts";
import { isLater, Later } from "../../schemas/definitions/retry.ts";
import type { Brief, Outcome, Pending, Worker, WorkerContext } from "../../schemas/definitions/workers.ts";
import { AttemptLost, messageOf } from "../../schemas/errors.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import { clip, type Payload, pack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import { endsAttempt, RUN_AGAIN, type Wait } from "../../schemas/events/verdicts.ts";
import { proposalId } from "../../schemas/ids.ts";
import { checkDigits } from "../../schemas/values/json.ts";
import { contractOf } from "../../schemas/values/json-schema.ts";
import { validate } from "../../schemas/values/validation.ts";
import type { HistoryEntry } from "../../views/task-history.ts";
import { CHILD_PREFIX } from "../../views/task-history.ts";
import { History } from "./replay/history.ts";
import { Replay } from "./replay/replay.ts";

export type AttemptGrant = Of<MissionEvent, "AttemptGranted">;
type Abandonment = Of<WorkerEvent, "AttemptAbandoned">["how"];
type SentProposal = Of<WorkerEvent, "Proposed">;
export type ProposalRequest = Pick<SentProposal, "kind" | "name" | "value"> &
  Partial<
    Pick<
      SentProposal,
      "version" | "contract" | "fieldTypes" | "given" | "onlyRepeat" | "label" | "problem" | "evidence" | "about"
    >
  >;

/** What an attempt needs of the process that runs it. */
export interface AttemptHost {
  host: Host;
  partition: number;
  send(event: WorkerEvent): void;
  store(value: unknown): Payload | Promise<Payload>;
  /** Routes news of a proposal to the attempt. */
  watch(proposal: string, attempt: Attempt): void;
  /** Returns whether the attempt is kept in memory while it is parked. */
  suspend(attempt: Attempt): boolean;
  onEnded(attempt: Attempt, watched: Iterable<string>): void;
}

interface AwaitedProposal {
  proposal: string;
  wait: boolean;
  /** It waits for another proposal to end, and is then sent again. */
  deferred: boolean;
  request: ProposalRequest;
  parked: boolean;
  onParked: (() => void) | undefined;
  resolve(answer: Answer): void;
}

/** `proposal` is the earlier one, where this one was matched to it. */
type Answer = { proposal: string; outcome: Outcome | Pending };

export const UNSAID = {
  version: "",
  contract: "",
  fieldTypes: "",
  given: "",
  onlyRepeat: false,
  label: null,
  problem: null,
  evidence: [],
  about: null,
};

/** What a dropped attempt waits on. It is never resumed by throwing, since user code might catch that and go on. */
export const never = () => new Promise<never>(() => {});

/** Code that has had fewer answers than this is cheaper to run again than to keep in memory while it is parked. */
const WORTH_SUSPENDING = 16;
const MAX_CITED = 200;

export class Attempt {
  /** A suspended attempt goes on under a new grant. */
  grant: AttemptGrant;
  readonly owner: AttemptHost;
  readonly ending = new LazyAbort();
  /** The evidence that its actions and result rest on. */
  readonly cites = new Set<string>();
  readonly history: History;
  readonly #replays = new Set<Replay>();
  #calls: AwaitedProposal[] = [];
  readonly #queued = new Set<string>();
  #index = 0;
  #busy = 0;
  #answers = 0;
  /** A result that waits needs no code: the verdict on it ends the task. */
  #returned = false;
  #timeoutMs = 0;
  /** What gives each awaited child's outcome to the code. */
  readonly #children = new Map<string, (outcome: Payload) => void>();
  /** While it is suspended: the news that has come for it. */
  #unread: (() => void)[] | undefined;
  #cancelTimeout: Cancel | undefined;
  ended = false;

  constructor(grant: AttemptGrant, owner: AttemptHost, entries: HistoryEntry[]) {
    this.grant = grant;
    this.owner = owner;
    const { mission, failures, postponements } = grant;
    this.#answers = entries.length;
    this.history = new History(entries, failures + postponements, (name, value) => {
      if (!this.ended) owner.send({ type: "ValueRecorded", mission, attempt: this.grant.attempt, name, value });
    });
  }

  async run(
    worker: Worker,
    contextOf: (attempt: Attempt, worker: Worker, brief: Brief | null) => WorkerContext,
  ): Promise<void> {
    const { artifacts } = this.owner.host;
    this.#timeoutMs = worker.timeoutMs;
    this.#startTimeout();
    let output: unknown;
    try {
      const given = await artifacts.load(this.grant.input);
      const input = validate(worker.input, given);
      const unfit = whyInputIsUnfit(this.grant, given, input);
      if (unfit !== undefined) return this.#abandon("held", unfit);
      if (!input.ok) throw new Error(`bad_handoff: the input does not fit ${worker.name}: ${input.problem}`);
      const brief = this.grant.brief && ((await artifacts.load(this.grant.brief)) as unknown as Brief);
      if (this.ended) return;
      const onStray = (error: Error) => this.#fail(error);
      output = await withStrayHandler(onStray, async () => worker.run?.(input.value, contextOf(this, worker, brief)));
    } catch (error) {
      return this.#fail(asError(error));
    }
    this.endIfSuspended();
    this.#returned = true;
    this.history.flush();
    const result = await this.#result(worker, output);
    try {
      await this.ask(
        {
          kind: "result",
          name: this.grant.worker,
          evidence: [...this.cites],
          contract: worker.output ? contractOf(worker.output).digest : "",
          ...result,
        },
        true,
      );
    } catch (error) {
      return this.#abandon("failed", `what it cites cannot be sent: ${reasonOf(error)}`);
    }
    // The orchestrator reads the same verdict, and ends the task or grants another attempt.
    this.end();
  }

  /** A proposal can carry only so many ids, so now and then one id is made to stand for those so far. */
  cite(id: string): void {
    this.cites.add(id);
    if (this.cites.size < MAX_CITED || this.ended) return;
    const joined = this.#send({ kind: "join", name: this.grant.worker, value: pack(null), evidence: [...this.cites] });
    this.cites.clear();
    this.cites.add(joined);
  }

  /** Gives the task back, for another release or a person. The code is never answered. */
  hold(reason: string): Promise<never> {
    this.#abandon("held", reason);
    return never();
  }

  /** Starts to replay a run of the worker's code. `parent` is the key of the `record` that runs it, or empty. */
  beginReplay(parent: string): Replay {
    const onStuck = (reason: string) => this.#abandon("failed", reason);
    const host = { history: this.history, clock: this.owner.host.hub.clock, onRest: () => this.#parkIfIdle(), onStuck };
    const replay = new Replay(host, parent);
    this.#replays.add(replay);
    if (this.ended) replay.close();
    return replay;
  }

  /** A `compute` has returned. What it left open is still answered, and stops when the attempt ends. */
  endReplay(replay: Replay): void {
    if (!replay.turns.concurrent) this.#replays.delete(replay);
    replay.stopTracking();
  }

  /** Sends a proposal. It resolves with the outcome or, unless `wait`, as soon as the proposal is parked. */
  async ask(request: ProposalRequest, wait: boolean, onParked?: () => void): Promise<Outcome | Pending> {
    return (await this.#ask(request, wait, onParked)).outcome;
  }

  #ask(request: ProposalRequest, wait: boolean, onParked?: () => void): Promise<Answer> {
    if (this.ended) return never();
    const proposal = this.#send(request);
    return new Promise((resolve) =>
      this.#calls.push({ proposal, request, wait, deferred: false, parked: false, onParked, resolve }),
    );
  }

  #send(request: ProposalRequest): string {
    const { mission, attempt } = this.grant;
    this.#answers++;
    this.owner.send({ type: "Proposed", mission, attempt, index: this.#index + 1, ...UNSAID, ...request });
    const proposal = proposalId(this.owner.partition, attempt, ++this.#index);
    this.owner.watch(proposal, this);
    return proposal;
  }

  /** For a proposal that is no effect: gives its id and value, and throws if it is refused. */
  async askOrThrow(request: ProposalRequest, onParked?: () => void): Promise<{ id: string; value: unknown }> {
    const { proposal: id, outcome } = await this.#ask(request, true, onParked);
    if (outcome.status === "applied") return { id, value: outcome.receipt };
    if ("afterMs" in outcome && "code" in outcome)
      throw new Later(`${outcome.code}: ${outcome.reason}`, { afterMs: Number(outcome.afterMs) });
    throw new Error("code" in outcome ? `${outcome.code}: ${outcome.reason}` : `${request.name} is pending`);
  }

  /** While this runs, the attempt is not parked: its value would be lost. */
  async busyWith<T>(work: () => Promise<T>): Promise<T> {
    this.#busy++;
    try {
      return await work();
    } finally {
      this.#busy--;
      this.#parkIfIdle();
    }
  }

  /** Work that is busy cannot finish while it waits for `answer`, so meanwhile it does not keep the attempt from parking. */
  async idleUntil<T>(answer: Promise<T>, work: { waits: number }): Promise<T> {
    if (work.waits++ === 0) this.#busy--;
    try {
      return await answer;
    } finally {
      if (--work.waits === 0) this.#busy++;
    }
  }

  /** The outcome comes once the attempt is resumed. If it is dropped instead, the next finds it in the history. */
  awaitChild(child: string): Promise<Payload> {
    this.#answers++;
    const outcome = new Promise<Payload>((resolve) => this.#children.set(child, resolve));
    this.#parkIfIdle();
    return outcome;
  }

  /** Runs `give` at once or, since the code must not move without a grant, once the attempt is resumed. */
  deliver(give: () => void): void {
    if (this.#unread) this.#unread.push(give);
    else give();
  }

  /** `added` is what the task's history has gained since the last grant. */
  resume(grant: AttemptGrant, added: HistoryEntry[]): void {
    const unread = this.#unread ?? [];
    this.grant = grant;
    this.#index = 0;
    this.#unread = undefined;
    this.#startTimeout();
    for (const give of unread) give();
    for (const { name, value } of added) {
      if (!name.startsWith(CHILD_PREFIX)) continue;
      const child = name.slice(CHILD_PREFIX.length);
      this.history.addOutcome(child, value);
      this.#children.get(child)?.(value);
      this.#children.delete(child);
    }
    this.#parkIfIdle();
  }

  /** The code has moved by a timer or I/O of its own, with no grant. The next attempt starts it from the top. */
  endIfSuspended(): void {
    if (this.#unread) this.end();
  }

  /** `original` is the earlier proposal whose outcome this is, if it was matched to one. */
  onOutcome(proposal: string, outcome: Outcome | Pending, original = proposal): void {
    const hasEnded = outcome.status !== "pending" && !this.ended;
    const deferred = hasEnded ? this.#calls.filter((call) => call.deferred && call.proposal === proposal) : [];
    for (const call of deferred)
      Object.assign(call, { proposal: this.#send(call.request), deferred: false, parked: false });
    if (outcome.status === "refused" && deferred.length === 0) {
      const { code, reason } = outcome;
      if (code === "capability_expired" || code === RUN_AGAIN) return this.#abandon("lost", reason);
      if (code === "evidence_retracted") return this.#abandon("retracted", `${code}: ${reason}`);
      if (code === "mission_stopped" || endsAttempt(code)) return this.end();
    }
    this.onQueued(proposal, false);
    const answered = (call: AwaitedProposal) =>
      call.proposal === proposal && (outcome.status !== "pending" || !(call.wait || call.deferred));
    for (const call of this.#calls.filter(answered)) call.resolve({ proposal: original, outcome });
    this.#calls = this.#calls.filter((call) => !answered(call));
    this.#parkIfIdle();
  }

  onParked(proposal: string, key: string, on: Wait | null): void {
    for (const call of this.#calls.filter((call) => call.proposal === proposal)) {
      call.parked = on !== null;
      if (call.parked && (call.wait || call.deferred)) call.onParked?.();
    }
    if (on !== null) this.onOutcome(proposal, { status: "pending", key, on });
  }

  /** Time in a queue counts against no time-out, so the attempt has its whole time again once its read has left one. */
  onQueued(proposal: string, isQueued: boolean): void {
    if (isQueued) this.#queued.add(proposal);
    else if (!this.#queued.delete(proposal)) return;
    this.#cancelTimeout?.();
    if (this.#queued.size === 0 && !this.ended) this.#startTimeout();
  }

  /** From now on, `proposal` shares the outcome of `earlier`, or waits for that to end. */
  onMatched(proposal: string, earlier: string, deferred: boolean): void {
    for (const call of this.#calls)
      if (call.proposal === proposal) Object.assign(call, { proposal: earlier, deferred });
    this.owner.watch(earlier, this);
  }

  awaits(proposal: string): boolean {
    return this.#calls.some((call) => call.proposal === proposal);
  }

  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.#cancelTimeout?.();
    for (const replay of this.#replays) replay.close();
    const watched = this.#calls.map(({ proposal }) => proposal);
    this.owner.onEnded(this, watched);
    // The worker's listeners run here, and what they throw is no fault of whoever ended the attempt.
    withStrayHandler(undefined, () => this.ending.abort(ENDED));
  }

  async #result(worker: Worker, output: unknown): Promise<Pick<ProposalRequest, "value" | "problem">> {
    const checked = worker.output && validate(worker.output, output);
    if (checked && !checked.ok) return { value: pack(null), problem: checked.problem };
    try {
      if (checked) checkDigits(output);
      return { value: await this.owner.store(checked ? checked.value : output), problem: null };
    } catch (error) {
      return { value: pack(null), problem: clip(messageOf(error)) };
    }
  }

  #parkIfIdle(): void {
    const idle = () =>
      this.#busy <= 0 && this.#calls.length + this.#children.size > 0 && this.#calls.every(({ parked }) => parked);
    const replaysIdle = () => [...this.#replays].every(({ turns }) => !turns.moving);
    // Checked again a moment later, once the user's code has done what the last answer let it do.
    if (idle()) this.owner.host.hub.clock.soon(() => idle() && replaysIdle() && this.#park());
  }

  /** Running a long task again after each of its waits would take quadratic time, so its code is kept where it can be. */
  #park(): void {
    if (this.ended || this.#unread) return;
    const isWorthIt = !this.#returned && this.#answers >= WORTH_SUSPENDING;
    if (!isWorthIt || !this.owner.suspend(this)) return this.#abandon("parked", "");
    this.#cancelTimeout?.();
    this.#giveBack("suspended", "");
    this.#unread = [];
  }

  #startTimeout(): void {
    this.#cancelTimeout = this.owner.host.hub.clock.after(this.#timeoutMs, () => {
      const awaited = this.#calls.map(({ request }) => `the ${request.kind} ${request.name}`).join(", ");
      const detail = awaited && `, and the council had not yet ended ${awaited}`;
      this.#abandon("failed", `it took over ${this.#timeoutMs} ms${detail}`);
    });
  }

  #fail(error: Error): void {
    const { mission, task } = this.grant;
    this.owner.host.hub.logger.debug({ err: error, mission, task }, "a worker threw");
    if (isLater(error)) this.#abandon("later", reasonOf(error), error.afterMs);
    else if (isRefused(error)) this.#abandon("refused", reasonOf(error));
    else this.#abandon(error instanceof AttemptLost ? "lost" : "failed", reasonOf(error));
  }

  #abandon(how: Abandonment, reason: string, afterMs = 0): void {
    this.endIfSuspended();
    if (this.ended) return;
    for (const replay of this.#replays) replay.close();
    this.#giveBack(how, reason, afterMs);
    this.end();
  }

  #giveBack(how: Abandonment, reason: string, afterMs = 0): void {
    this.history.flush();
    const { mission, attempt } = this.grant;
    const awaits = how === "parked" ? this.#calls.slice(-1_000).map(({ proposal }) => proposal) : [];
    this.owner.send({ type: "AttemptAbandoned", mission, attempt, how, reason: clip(reason), awaits, afterMs });
  }
}

/** One shared reason, since making an error for each attempt would cost more than the attempt. */
const ENDED = new DOMException("The attempt has ended.", "AbortError");

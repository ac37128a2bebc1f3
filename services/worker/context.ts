// What a worker's code is given. `WorkerContext` says what each part is for.

import { AsyncLocalStorage } from "node:async_hooks";
import { redact } from "../../infra/secrets/redact.ts";
import type { Action, Fact, Limited } from "../../schemas/definitions/actions.ts";
import { limited, Refused } from "../../schemas/definitions/actions.ts";
import { whyNotGranted } from "../../schemas/definitions/holds.ts";
import { Dispute, findsClaimWrong, type Lesson, MEMORY_FACT, RecallQuery } from "../../schemas/definitions/memory.ts";
import { nameAmong } from "../../schemas/definitions/release.ts";
import type { Assignment, Brief, Message, Worker, WorkerContext } from "../../schemas/definitions/workers.ts";
import { InputError } from "../../schemas/errors.ts";
import { clip, MAX_NAME_LENGTH, type Payload } from "../../schemas/events/parts.ts";
import { parseDuration } from "../../schemas/values/duration.ts";
import { validate } from "../../schemas/values/validation.ts";
import { WAIT_PREFIX } from "../../views/task-history.ts";
import { type Attempt, type AttemptGrant, never, type ProposalRequest } from "./attempt.ts";
import { ANYTHING, actionRequest, askAcrossReleases, proposed } from "./proposing.ts";
import { childKey, recordKey, shortDigest, storedName } from "./replay/history.ts";
import type { Replay } from "./replay/replay.ts";
import { spend } from "./spending.ts";

const NO_BRIEF: Brief = { objective: null, goal: null, done: null, budget: null, thread: [] };

/** The `compute` of a `record`, or the `work` of a `spend`, from which a call is made. */
interface Enclosing {
  attempt: Attempt;
  running: boolean;
  /** The name and the replay of the nearest `record`. */
  record?: { name: string; replay: Replay } | undefined;
  /** How many proposals and children it is waiting for. */
  waits: number;
}

const enclosing = new AsyncLocalStorage<Enclosing>();

/** Call just before the worker's code starts. */
export function contextOf(attempt: Attempt, running: Worker, brief: Brief | null): WorkerContext {
  const { grant, owner, history } = attempt;
  const { hub, artifacts } = owner.host;
  const held = () => ({ mission: grant.mission, attempt: attempt.grant.attempt });
  const outermost = attempt.beginReplay("");

  function caller(): Enclosing | undefined {
    const found = enclosing.getStore();
    return found?.attempt === attempt && found.running ? found : undefined;
  }

  const replay = () => caller()?.record?.replay ?? outermost;

  async function enclose<T>(record: Enclosing["record"], code: () => T | PromiseLike<T>): Promise<T> {
    const inside = { attempt, running: true, record, waits: 0 };
    try {
      return await enclosing.run(inside, code);
    } finally {
      inside.running = false;
    }
  }

  /** For a call that may have to wait for a later attempt. */
  function lasting<T>(call: string, begin: () => Promise<T>): Promise<T> {
    const inside = caller();
    if (inside?.record) {
      throw new InputError(
        `inside_record: ${call} was called inside record("${inside.record.name}"), which later attempts skip. ` +
          `Record what to ask for, and call ${call} after it`,
      );
    }
    return inside ? attempt.idleUntil(begin(), inside) : begin();
  }

  function propose(action: Action, input: unknown, options: { key?: string; wait?: boolean } = {}) {
    const ungranted = whyNotGranted(running, attempt.grant.skew, action);
    if (ungranted) return attempt.hold(ungranted);
    const request = actionRequest(attempt, action, input, options.key ?? null);
    return lasting("propose", () =>
      outermost.ask(["propose", request.name, request.value.text], (onParked) => {
        history.flush();
        const send = (proposal: ProposalRequest) => attempt.ask(proposal, options.wait ?? true, onParked);
        return attempt.grant.skew ? askAcrossReleases(attempt, action, request, send) : send(request);
      }),
    );
  }

  function record(name: string, compute: () => unknown) {
    checkName("record", name);
    return replay().record(name, ({ call, timing, kept }) => {
      const key = recordKey(call);
      if (kept) return { key, get: () => attempt.busyWith(async () => artifacts.load(kept.value)) };
      let value: Payload;
      async function get() {
        value = await owner.store(await computeValue(name, key, compute));
        return artifacts.load(value);
      }
      return { key, get: () => attempt.busyWith(get), keep: () => history.keepValue(storedName(call, timing), value) };
    });
  }

  async function computeValue(name: string, key: string, compute: () => unknown): Promise<unknown> {
    // It may spend money, so the grant must be on disk first.
    if (hub.log.exclusive) await hub.synced();
    if (attempt.ended) return never();
    const inner = attempt.beginReplay(key);
    const value = await enclose({ name, replay: inner }, compute).finally(() => attempt.endReplay(inner));
    if (attempt.ended) return never();
    // The code acted on an error here, and must take the same way again. `compute` still ran, since only that can
    // give an error of the same class.
    const earlier = history.errorOf(key);
    if (earlier?.stands) throw new Error(earlier.message);
    return value;
  }

  async function delegate(
    name: string,
    worker: Worker,
    input: unknown,
    options: { may?: (Action | Limited<Action>)[] } = {},
  ) {
    checkName("delegate", name);
    const ungranted = whyNotGranted(running, attempt.grant.skew, worker);
    if (ungranted) return attempt.hold(ungranted);
    const known = nameAmong(grant.skew?.delegates ?? [], worker);
    const asked = shortDigest(known, proposed(ANYTHING, input).value.text);

    async function start(child: string) {
      const checked = validate(worker.input, input);
      if (!checked.ok) return { status: "refused", code: "invalid_input", reason: checked.problem };
      history.noteChild(child, asked);
      const value = await attempt.busyWith(async () => owner.store(input));
      const passed = options.may
        ?.map(limited)
        .map(({ target, checks }) => ({ action: nameAmong(grant.capability.actions, target), checks }));
      const may = passed?.map(({ action }) => action) ?? null;
      const only = passed?.flatMap(({ action, checks }) => checks.map((check) => ({ action, check }))) ?? [];
      history.flush();
      if (!attempt.ended)
        owner.send({
          type: "TaskDelegated",
          ...held(),
          name: child,
          worker: known,
          input: value,
          may,
          only,
          evidence: [...attempt.cites],
        });
      const outcome = await attempt.awaitChild(child);
      return attempt.busyWith(async () => artifacts.load(outcome));
    }

    return answered("delegate", name, asked, start);
  }

  /** For a call that the orchestrator answers once and for all. `start` asks for it, under its name in the history. */
  function answered(call: string, name: string, asked: string, start: (child: string) => Promise<unknown>) {
    return lasting(call, () =>
      outermost.delegate<unknown>(name, asked, ({ child }) => {
        const key = childKey(child);
        const outcome = history.outcomes.get(child);
        if (!outcome) return { key, get: () => start(child) };
        const get = () => attempt.busyWith(async () => artifacts.load(outcome.value));
        return { key, get, rank: history.rankOfNewOutcome(child) };
      }),
    );
  }

  async function wait(call: "sleep" | "receive", message: string | null, forMs: number | null): Promise<unknown> {
    // The length is left out, since code may work it out from the clock.
    const asked = shortDigest(call, message ?? "");
    const outcome = await answered(call, `${WAIT_PREFIX}${message ?? ""}`, asked, async (name) => {
      history.noteChild(name, asked);
      history.flush();
      if (!attempt.ended) owner.send({ type: "WaitRequested", ...held(), name, message, forMs });
      const answer = await attempt.awaitChild(name);
      return attempt.busyWith(async () => artifacts.load(answer));
    });
    return (outcome as { payload?: unknown }).payload;
  }

  function receive({ name }: Message, { timeout }: { timeout?: string | number } = {}) {
    if (!running.receives.some((message) => message.name === name))
      throw new Refused(`${running.name} waits for the message ${name}, so it must list that in receives`);
    return wait("receive", name, timeout === undefined ? null : millisecondsOf("receive", timeout));
  }

  function observe(fact: Fact, input: unknown) {
    const name = nameAmong(grant.capability.facts, fact);
    const ungranted = whyNotGranted(running, attempt.grant.skew, fact);
    if (ungranted) return attempt.hold(ungranted);
    const request = { kind: "read", name, ...proposed(fact.input, input) } as const;
    return replay().ask(["read", name, request.value.text], async () => {
      const answer = await attempt.askOrThrow(request);
      // Whatever a task is given from another mission, it rests on.
      if (name === MEMORY_FACT && (answer.value as Lesson[]).length > 0) attempt.cite(answer.id);
      return answer;
    });
  }

  function submit(
    kind: "claim" | "artifact",
    given: unknown,
    evidence: readonly string[],
    about: string | null = null,
  ) {
    return replay().ask([kind], async (onParked) => {
      const value = await attempt.busyWith(async () => owner.store(given));
      history.flush();
      return (await attempt.askOrThrow({ kind, name: grant.worker, value, evidence: [...evidence], about }, onParked))
        .id;
    });
  }

  function claim(statement: unknown, from: string[], { about }: { about?: string } = {}) {
    if (about !== undefined && !RecallQuery.shape.about.safeParse(about).success)
      throw new Refused("claim: a subject is 1 to 200 characters, on one line");
    return submit("claim", statement, from, about);
  }

  async function dispute(claim: string, reason: string, from: readonly string[] = []) {
    const request: ProposalRequest = {
      kind: "dispute",
      name: grant.worker,
      evidence: [...from],
      ...proposed(Dispute, { claim, reason }),
    };
    const outcome = await replay().ask(["dispute", claim], (onParked) => {
      history.flush();
      return attempt.ask(request, true, onParked);
    });
    if (!("code" in outcome)) return "stands";
    if (findsClaimWrong(outcome.code)) return "retracted";
    throw new Error(`${outcome.code}: ${outcome.reason}`);
  }

  async function recall(about: string, options: { limit?: number } = {}) {
    const memory = running.reads.find(({ target }) => target.name === MEMORY_FACT);
    if (!memory) throw new Refused(`${running.name} recalls, so it must list memory in reads`);
    return (await observe(memory.target, { about, ...options })).value;
  }

  const spendInTurn: WorkerContext["spend"] = (model, reserve, work) => {
    const { record } = caller() ?? {};
    const run = () => spend(attempt, model, reserve, (meter) => enclose(record, () => work(meter)));
    return replay().ask(["spend"], () => attempt.busyWith(run));
  };

  /** The promise may be awaited long after it has failed, or never. Node must not end the process for that meanwhile. */
  function awaitable<Args extends unknown[], T>(call: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
    return (...args) => {
      attempt.endIfSuspended();
      const answer = (async () => await call(...args))();
      answer.catch(() => {});
      return answer;
    };
  }

  const context: Record<keyof WorkerContext, unknown> = {
    mission: grant.mission,
    scope: grant.scope,
    task: grant.task,
    get attempt() {
      return attempt.grant.number;
    },
    lastFailure: grant.lastFailure,
    assignment: assignmentOf(grant, brief ?? NO_BRIEF),
    propose: awaitable(propose),
    record: awaitable(record),
    delegate: awaitable(delegate),
    sleep: awaitable((duration: string | number) => wait("sleep", null, millisecondsOf("sleep", duration))),
    receive: awaitable(receive),
    observe: awaitable(observe),
    read: awaitable(async (fact: Fact, input: unknown) => (await observe(fact, input)).value),
    claim: awaitable(claim),
    dispute: awaitable(dispute),
    recall: awaitable(recall),
    attach: awaitable((title: string, content: unknown) => submit("artifact", { title, content }, [])),
    spend: awaitable(spendInTurn),
    cite(...ids: string[]) {
      for (const id of ids) attempt.cite(id);
    },
    workaround(cause: string, reason: string) {
      attempt.endIfSuspended();
      if (!attempt.ended)
        owner.send({
          type: "WorkaroundReported",
          ...held(),
          cause: clip(cause, MAX_NAME_LENGTH),
          reason: redact(reason),
        });
    },
    get signal() {
      return attempt.ending.signal;
    },
  };
  // The log carries JSON, so the types that the definitions promise are given back here.
  return context as WorkerContext;
}

function checkName(call: "record" | "delegate", name: string): void {
  if (typeof name === "string" && /^[^#\p{Cc}\p{Cs}]{1,100}$/u.test(name) && !name.startsWith(WAIT_PREFIX)) return;
  throw new InputError(`${call}: a name is 1 to 100 characters, without # or control characters`);
}

function millisecondsOf(call: string, duration: string | number): number {
  const ms = parseDuration(typeof duration === "number" ? `${Math.max(0, Math.ceil(duration))}ms` : String(duration));
  if (ms === undefined) throw new Refused(`${call}: ${duration} is not a duration, such as "90s", "1h" or "14d"`);
  return ms;
}

function assignmentOf(grant: AttemptGrant, { objective, goal, done, budget, thread }: Brief): Assignment {
  return {
    objective,
    goal,
    done,
    thread: [...thread],
    tools: { actions: [...grant.capability.actions], facts: [...grant.capability.facts] },
    budget: { mission: budget, task: grant.budget && { ...grant.budget } },
    versions: { objective: grant.objective, rubric: grant.rubric },
    failures: grant.failures,
    evidence: [...grant.evidence],
  };
}

// What a worker's code is given. `WorkerContext` says what each part is for.
import type { z } from "zod";
import { redact } from "../../infra/redact.ts";
import type { Action, Fact } from "../../schemas/actions.ts";
import type { Assignment, Brief, Worker, WorkerContext } from "../../schemas/definitions.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { clip, MAX_NAME_LENGTH, MAX_PAYLOAD_BYTES, pack } from "../../schemas/events/parts.ts";
import { checkDigits } from "../../schemas/json.ts";
import { validate } from "../../schemas/validation.ts";
import { type Attempt, type Grant, never, type Request } from "./attempt.ts";
import { spend } from "./spending.ts";

const NO_BRIEF: Brief = { objective: null, goal: null, done: null, budget: null, thread: [] };

export function contextOf(attempt: Attempt, brief: Brief | null): WorkerContext {
  const { grant, desk } = attempt;
  const { hub, artifacts } = desk.host;
  const held = { mission: grant.mission, attempt: grant.attempt };
  const uses = new Map<string, number>();

  /** A name used again in one attempt, as in a loop, stands for a new value each time. */
  function numbered(kind: "record" | "delegate", name: string) {
    if (typeof name !== "string" || !/^[^#\p{Cc}\p{Cs}]{1,100}$/u.test(name)) {
      throw new InputError(`${kind}: a name is 1 to 100 characters, without # or control characters`);
    }
    const use = (uses.get(`${kind}:${name}`) ?? 0) + 1;
    uses.set(`${kind}:${name}`, use);
    const unique = use === 1 ? name : `${name}#${use}`;
    return { unique, kept: grant.recorded.find((value) => value.name === `${kind}:${unique}`)?.value };
  }

  function propose(action: Action, input: unknown, options: { key?: string; wait?: boolean } = {}) {
    const { name, version } = action;
    const { value, problem } = proposed(action.input, input);
    const [label, evidence] = [options.key ?? null, [...attempt.cites]];
    return attempt.ask({ kind: "action", name, version, label, evidence, value, problem }, options.wait ?? true);
  }

  async function record(name: string, compute: () => unknown) {
    const { unique, kept } = numbered("record", name);
    return attempt.busyWith(async () => {
      if (kept) return artifacts.load(kept);
      // It may spend money, so the grant must be on disk first.
      if (hub.log.exclusive) await hub.synced();
      if (attempt.ended) return never();
      const value = await desk.store(await compute());
      if (attempt.ended) return never();
      desk.send({ type: "ValueRecorded", ...held, name: unique, value });
      return artifacts.load(value);
    });
  }

  async function delegate(name: string, worker: Worker, input: unknown, options: { may?: Action[] } = {}) {
    const { unique, kept } = numbered("delegate", name);
    if (kept) return attempt.busyWith(async () => artifacts.load(kept));
    const checked = validate(worker.input, input);
    if (!checked.ok) return { status: "refused", code: "invalid_input", reason: checked.problem };
    const value = await attempt.busyWith(async () => desk.store(input));
    const may = options.may?.map((action) => action.name) ?? null;
    if (!attempt.ended)
      desk.send({ type: "TaskDelegated", ...held, name: unique, worker: worker.name, input: value, may });
    return attempt.awaitChild();
  }

  const observe = (fact: Fact, input: unknown) =>
    attempt.insist({ kind: "read", name: fact.name, ...proposed(fact.input, input) });

  async function submit(kind: "claim" | "artifact", given: unknown, evidence: readonly string[]) {
    const value = await attempt.busyWith(async () => desk.store(given));
    return (await attempt.insist({ kind, name: grant.worker, value, evidence: [...evidence] })).id;
  }

  const context: Record<keyof WorkerContext, unknown> = {
    mission: grant.mission,
    scope: grant.scope,
    task: grant.task,
    attempt: grant.number,
    lastFailure: grant.lastFailure,
    assignment: assignmentOf(grant, brief ?? NO_BRIEF),
    propose,
    record,
    delegate,
    observe,
    read: async (fact: Fact, input: unknown) => (await observe(fact, input)).value,
    claim: (statement: unknown, from: string[]) => submit("claim", statement, from),
    attach: (title: string, content: unknown) => submit("artifact", { title, content }, []),
    cite(...ids: string[]) {
      for (const id of ids) attempt.cites.add(id);
    },
    spend: ((model, reserve, work) =>
      attempt.busyWith(() => spend(attempt, model, reserve, work))) satisfies WorkerContext["spend"],
    workaround(cause: string, reason: string) {
      if (!attempt.ended)
        desk.send({ type: "WorkaroundReported", ...held, cause: clip(cause, MAX_NAME_LENGTH), reason: redact(reason) });
    },
    get signal() {
      return attempt.ending.signal;
    },
  };
  // The log carries JSON, so the types that the definitions promise are given back here.
  return context as WorkerContext;
}

function assignmentOf(grant: Grant, { objective, goal, done, budget, thread }: Brief): Assignment {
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

/** A value that fails its schema is still proposed, so that its refusal is on record. */
function proposed(schema: z.ZodType, input: unknown): Pick<Request, "value" | "problem"> {
  const checked = validate(schema, input);
  const problem = checked.ok ? null : checked.problem;
  try {
    checkDigits(input);
    const value = pack(checked.ok ? checked.value : input);
    if (Buffer.byteLength(value.text) > MAX_PAYLOAD_BYTES)
      throw new Error(`it is over the limit of ${MAX_PAYLOAD_BYTES} bytes`);
    return { value, problem };
  } catch (error) {
    return { value: pack(null), problem: problem ?? clip(messageOf(error)) };
  }
}

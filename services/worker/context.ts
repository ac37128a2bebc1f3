// What a worker's code is given: `propose`, `record`, `read` and `delegate`.
import type { z } from "zod";
import type { Action, Fact, Worker, WorkerContext } from "../../schemas/definitions.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { clip, MAX_PAYLOAD_BYTES, pack } from "../../schemas/events/parts.ts";
import { validate } from "../../schemas/validation.ts";
import { type Attempt, never, type Request } from "./attempt.ts";

export function contextOf(attempt: Attempt): WorkerContext {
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
    const label = options.key ?? null;
    return attempt.ask(
      { kind: "action", name, version, label, ...proposed(action.input, input) },
      options.wait ?? true,
    );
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

  async function read(fact: Fact, input: unknown) {
    const outcome = await attempt.ask(
      { kind: "read", name: fact.name, version: "", label: null, ...proposed(fact.input, input) },
      true,
    );
    if (outcome.status === "applied") return outcome.receipt;
    throw new Error("code" in outcome ? `${outcome.code}: ${outcome.reason}` : `${fact.name} was not read`);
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

  const { mission, scope, task, number, lastFailure } = grant;
  // The log carries JSON, so the types that the definitions promise are given back here.
  return {
    mission,
    scope,
    task,
    attempt: number,
    lastFailure,
    signal: attempt.signal,
    propose,
    record,
    read,
    delegate,
  } as WorkerContext;
}

/** A value that fails its schema is still proposed, so that its refusal is on record. */
function proposed(schema: z.ZodType, input: unknown): Pick<Request, "value" | "problem"> {
  const checked = validate(schema, input);
  const problem = checked.ok ? null : checked.problem;
  try {
    const value = pack(checked.ok ? checked.value : input);
    if (Buffer.byteLength(value.text) > MAX_PAYLOAD_BYTES)
      throw new Error(`it is over the limit of ${MAX_PAYLOAD_BYTES} bytes`);
    return { value, problem };
  } catch (error) {
    return { value: pack(null), problem: problem ?? clip(messageOf(error)) };
  }
}

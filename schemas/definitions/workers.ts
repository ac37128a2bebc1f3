// What users define, as the services see it. The SDK's factories check and build these.
// Users pass what a factory makes on whole. Of its members, only those that docs/reference/colony.md lists are promised to them.

import type { z } from "zod";
import { InputError } from "../errors.ts";
import type { Allowance, Budget, Cost } from "../events/parts.ts";
import type { Wait } from "../events/verdicts.ts";
import type { Fault } from "../events/votes.ts";
import type { Json, Stored } from "../values/json.ts";
import type { Action, Awaitable, Fact, Limited } from "./actions.ts";
import type { Lesson } from "./memory.ts";
import type { Model } from "./models.ts";
import type { Objective, WorkerSpec } from "./plan.ts";
import { PROPOSER } from "./plan.ts";
import type { Release } from "./release.ts";
import { SESSION_WORKER } from "./session.ts";

export type Outcome<Receipt = unknown, Input = unknown> =
  /** The receipt is null if a person confirmed the effect and gave none. */
  | { status: "applied"; receipt: Receipt | null }
  /** `rules` names every rule and cap that the proposal broke. With `changed`, propose `changedTo` to learn how that ends. */
  | { status: "refused" | "failed"; code: string; reason: string; rules: string[]; changedTo?: Input };

export interface Pending {
  status: "pending";
  key: string;
  on: Wait;
}

export type Delegated<Output> =
  { status: "done"; output: Output } | { status: "refused" | "failed"; code: string; reason: string };

export interface Message<Input = unknown, Payload = unknown> {
  readonly kind: "message";
  readonly name: string;
  readonly payload: z.ZodType<Payload, Input>;
}

/** The part of an assignment that a grant carries as JSON. */
export interface Brief {
  objective: Objective | null;
  /** The task's slice of the objective, and its definition of done. */
  goal: string | null;
  done: string | null;
  budget: Budget | null;
  /** The earlier turns of the task's thread, oldest first. */
  thread: { input: Json; output: Json }[];
}

export interface Assignment extends Omit<Brief, "budget"> {
  tools: { actions: string[]; facts: string[] };
  budget: { mission: Budget | null; task: Allowance | null };
  /** Of the objective (0 if there is none), and of the policy that will judge the task. */
  versions: { objective: number; rubric: string };
  /** How many earlier attempts failed. One that was lost, or dropped to wait, does not count. */
  failures: number;
  /** What the task's input rests on. */
  evidence: string[];
}

/** What a call under `spend` says of itself. */
export interface Meter {
  /** Adds to what it really cost. If it is never called, the reservation is charged. */
  charge(cost: Partial<Cost>): void;
  /** A reply was thrown away. */
  discard(reason: string): void;
  /** A sample gave this answer. Only a digest is kept. */
  answer(value: unknown): void;
}

export interface WorkerContext {
  readonly mission: string;
  readonly scope: string;
  /** The task's path in the plan. */
  readonly task: string;
  /** Counts from 1. */
  readonly attempt: number;
  /** Why an earlier attempt failed, was lost or had its result refused, worded so that this one can do better. */
  readonly lastFailure: string | null;
  /** What the task is for, and the limits that it works within. */
  readonly assignment: Assignment;
  /** Aborts when the attempt is dropped: cancelled, timed out, or parked until a person answers. */
  readonly signal: AbortSignal;
  /** Asks the council for an action. `key` names the effect within the task, in place of its order and input. */
  propose<Input, Receipt>(
    action: Action<Input, Receipt>,
    input: NoInfer<Input>,
    options?: { key?: string; wait?: true },
  ): Promise<Outcome<Receipt, Input>>;
  propose<Input, Receipt>(
    action: Action<Input, Receipt>,
    input: NoInfer<Input>,
    options: { key?: string; wait: boolean },
  ): Promise<Outcome<Receipt, Input> | Pending>;
  /** Runs `compute` once for the task. Later attempts get the same value, as JSON. */
  record<T>(name: string, compute: () => Awaitable<T>): Promise<Stored<T>>;
  /** Has a verifier fetch a fact. It throws if the read is refused or the fact is unavailable. */
  read<Input, Output>(fact: Fact<Input, Output>, input: NoInfer<Input>): Promise<Output>;
  /** Like `read`, with the id under which the read is evidence. */
  observe<Input, Output>(fact: Fact<Input, Output>, input: NoInfer<Input>): Promise<{ id: string; value: Output }>;
  /**
   * Records a conclusion as evidence, and gives its id. It throws unless `from` names evidence and the policy's gate for claims lets it
   * pass. With `about`, the scope remembers it under that subject.
   */
  claim(statement: unknown, from: readonly string[], options?: { about?: string }): Promise<string>;

  /** The scope's standing claims about a subject, the latest first. The task then rests on them. List `memory` in `reads`. */
  recall(about: string, options?: { limit?: number }): Promise<Lesson[]>;

  /** Has a claim judged again, by its gate's verifiers or else by a person. `from` is the evidence against it. */
  dispute(claim: string, reason: string, from?: readonly string[]): Promise<"stands" | "retracted">;
  /** Stores something that the attempt made, of any size, and gives its id as evidence. */
  attach(title: string, content: unknown): Promise<string>;
  /** From here on, the attempt's actions and result rest on this evidence. `input` is the mission's own input. */
  cite(...ids: string[]): void;
  /**
   * Reserves the cost of a call to a model, and then makes it. It throws if the model's breaker is open. If the budget
   * has no room, the task fails and this never returns.
   */
  spend<T>(model: Model, reserve: Partial<Cost>, work: (meter: Meter) => Awaitable<T>): Promise<T>;
  /** Says that the attempt went round a failure. It adds a unit of debt to `cause`, such as `fact:prices`. */
  workaround(cause: string, reason: string): void;
  /** Waits for a time such as `"1h"`, or for so many milliseconds. It holds no slot meanwhile, and outlasts restarts. */
  sleep(duration: string | number): Promise<void>;
  /** Waits likewise for the mission's next message of this kind. It gives undefined if the time-out comes first. */
  receive<Input, Payload>(
    message: Message<Input, Payload>,
    options?: { timeout?: string | number },
  ): Promise<Stored<Payload> | undefined>;
  /** Runs a child task once, with no more than this task's capability. `may` narrows it further. */
  delegate<Input, Output>(
    name: string,
    worker: Worker<Input, Output>,
    input: NoInfer<Input>,
    options?: { may?: readonly (Action | Limited<Action>)[] },
  ): Promise<Delegated<Output>>;
}

export interface Worker<Input = unknown, Output = unknown>
  extends Readonly<Omit<WorkerSpec, "capability" | "delegates">> {
  readonly kind: "worker";
  readonly name: string;
  readonly formerly: readonly string[];
  readonly input: z.ZodType<unknown, Input>;
  readonly output: z.ZodType | undefined;
  readonly may: readonly Limited<Action>[];
  readonly reads: readonly Limited<Fact>[];
  readonly delegates: readonly Worker[];
  readonly receives: readonly Message[];
  readonly timeoutMs: number;
  /** The worker that a pattern made this one from, by giving it a stricter output. */
  readonly narrows?: Worker;
  run?(input: unknown, context: WorkerContext): unknown;
  /** For type inference alone. */
  readonly types?: { output: Output };
}

export function withDelegates(named: Iterable<Worker>): Worker[] {
  const workers = new Set(named);
  for (const { delegates } of workers) for (const delegate of delegates) workers.add(delegate);
  return [...workers];
}

/** All that a verifier is shown. */
export interface Subject {
  kind: "action" | "undo" | "result" | "claim";
  /** The action, or for a result or a claim the worker. */
  name: string;
  /** The action's input, the task's output, or the claim's statement. */
  value: Json;
  /** For a result or a claim: what it rests on, if anything. `asked` is the input of a read or an effect. */
  evidence?: { id: string; kind: string; name: string; asked: Json; value: Json; from: string[] }[];
  facts: { [name: string]: Json };
  mission: { id: string; scope: string; input: Json };
  task: { path: string; worker: string; input: Json };
}

export interface Vote {
  approve: boolean;
  /** Goes back to the worker with a refusal. */
  reason?: string;
  /** With a rejection: which part of the step failed. */
  fault?: Fault | null;
  /** What the check cost. */
  cost?: Partial<Cost>;
}

export interface Verifier {
  readonly kind: "verifier";
  readonly name: string;
  readonly model: string | null;
  /** Declared shares of the wrong proposals that it stops, and of the right ones. */
  readonly catches?: number | undefined;
  readonly wronglyRefuses?: number | undefined;
  /** Undefined for a verifier that runs elsewhere, under its own key. */
  readonly check: ((subject: Subject, context: { signal: AbortSignal }) => Awaitable<Vote>) | undefined;
}

/** A colony's parts, by name. */
export interface Parts {
  actions: ReadonlyMap<string, Action>;
  facts: ReadonlyMap<string, Fact>;
  workers: ReadonlyMap<string, Worker>;
  verifiers: ReadonlyMap<string, Verifier>;
  release(): Release;
}

/** The schema of what a plan builds for the worker. For the worker behind `p.propose`, that is its action's input. */
export function plannedInputOf({ name, may, input }: Worker): z.ZodType {
  return (name.startsWith(PROPOSER) ? may[0]?.target.input : undefined) ?? input;
}

/** Throws if a service was given parts that are only declared. `code` is the function that it needs of each. */
export function requireImplemented(service: string, code: string, declared: readonly { name: string }[]): void {
  if (declared.length === 0) return;
  const names = declared.map(({ name }) => name).join(", ");
  throw new InputError(
    `The ${service} cannot run: ${names} ${declared.length === 1 ? "has" : "have"} no ${code}. Give it the colony that implement() returns.`,
  );
}

/** The workers whose code this process does not have, and that take their tasks from the gateway. */
export function httpWorkersOf({ workers }: Parts): Worker[] {
  return [...workers.values()].filter(({ name, run }) => !run && name !== SESSION_WORKER);
}

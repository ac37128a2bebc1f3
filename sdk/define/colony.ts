import { dirname, isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { type Action, type Fact, type Limited, limited } from "../../schemas/definitions/actions.ts";
import type { Release } from "../../schemas/definitions/release.ts";
import { type Parts, type Verifier, type Worker, withDelegates } from "../../schemas/definitions/workers.ts";
import { InputError } from "../../schemas/errors.ts";
import { type Plan, plan } from "../plans/plan.ts";
import { checkPrices } from "./budget.ts";
import { check, Formerly, madeBy, PartName, Schema } from "./checks.ts";
import { releaseOf } from "./release.ts";
import { sessionPlan } from "./session.ts";
import type { KafkaSource } from "./source.ts";

/** A YAML file's path or URL, YAML text with a line break in it, or the same as an object. */
export type PolicySource = string | URL | object;

export interface ColonyDefinition {
  name: string;
  /** Its earlier names. Work that began under one of them goes on with this. */
  formerly?: readonly string[];
  /** With one worker and no plan, a mission is that one task. Workers that a plan runs need not be listed. */
  workers?: readonly Worker[];
  /** A mission follows the first, unless it names another. */
  plans?: readonly Plan[];
  /** The facts that the policy uses. With no workers and no plans, a turn may read them too. */
  facts?: readonly (Fact | Limited<Fact>)[];
  verifiers?: readonly Verifier[];
  /** With no workers and no plans: what a turn may propose. Otherwise those that the policy lists, and no worker may propose. */
  actions?: readonly (Action | Limited<Action>)[];
  /** With no workers and no plans: the schema of a session's input. */
  input?: z.ZodType;
  /** Topics whose records start missions or deliver messages. */
  sources?: readonly KafkaSource[];
  /** A relative path starts at the file that calls `colony`. */
  policy: PolicySource;
  /** The field of a mission's input that names its scope. Caps and locks hold within one scope. */
  scope?: string;
}

export interface Colony<Input = unknown, Output = unknown> {
  readonly kind: "colony";
  readonly name: string;
  readonly formerly: readonly string[];
  readonly parts: Parts;
  readonly plans: readonly [Plan<Input, Output>, ...Plan[]];
  readonly sources: readonly KafkaSource[];
  readonly policy: PolicySource;
  /** Where a relative policy path starts. */
  readonly folder: string;
  readonly scope: string | undefined;
}

type EntryPoint<Definition> = Definition extends { plans: readonly [infer Only] }
  ? Only
  : Definition extends { plans: unknown }
    ? unknown
    : Definition extends { workers: readonly [infer First, ...unknown[]] }
      ? First
      : unknown;

type ColonyOf<Start> =
  Start extends Plan<infer Input, infer Output>
    ? Colony<Input, Output>
    : Start extends Worker<infer Input, infer Output>
      ? Colony<Input, Output>
      : Colony;

const Shape = z.strictObject({
  name: PartName,
  formerly: Formerly,
  workers: z.array(madeBy("worker")).optional(),
  plans: z.array(madeBy("plan")).optional(),
  facts: z.array(madeBy("fact")).optional(),
  verifiers: z.array(madeBy("verifier")).optional(),
  actions: z.array(madeBy("action")).optional(),
  input: Schema.optional(),
  sources: z.array(madeBy("kafkaSource")).optional(),
  policy: z.custom(
    (value) => Boolean(value) && ["string", "object"].includes(typeof value),
    "must be the path of a policy file",
  ),
  scope: z.string().optional(),
});

/** A verifier's key is named after it, and these names are the services'. */
const RESERVED = ["root", "operator", "orchestrator", "worker", "facts", "council", "executor", "ledger"];

/**
 * An application: its workers, what they may do, and the policy that they answer to.
 *
 * @example
 * export default colony({ name: "shop", workers: [support], facts: [order], policy: "policy.yaml" });
 */
export function colony<const Definition extends ColonyDefinition>(
  definition: Definition,
): ColonyOf<EntryPoint<Definition>> {
  check("colony", Shape, definition);
  const {
    name,
    workers: listed = [],
    facts = [],
    verifiers = [],
    actions = [],
    sources = [],
    policy,
    scope,
  } = definition;
  const refuse = (problem: string) => new InputError(`colony("${name}"): ${problem}`);
  const usable = [...actions, ...facts];
  const hasSessions = listed.length + (definition.plans?.length ?? 0) === 0 && usable.length > 0;
  if (!hasSessions && (definition.input || usable.some((part) => "target" in part)))
    throw refuse("input and only() are for sessions, and it has workers or plans. Put them on a worker");
  const plans = hasSessions ? [sessionPlan(definition)] : (definition.plans ?? []);
  const byName = <Part extends { kind: string; name: string; formerly?: readonly string[] }>(
    parts: readonly Part[],
  ) => {
    const named = new Map(parts.map((part) => [part.name, part]));
    const twin = parts.find((part) => named.get(part.name) !== part);
    if (twin) throw refuse(`two different ${twin.kind}s are named ${twin.name}`);
    const owners = new Map(named);
    for (const part of named.values()) {
      for (const former of part.formerly ?? []) {
        const other = owners.get(former);
        if (other)
          throw refuse(`the ${part.kind} ${part.name} was formerly ${former}, but ${other.name} has that name too`);
        owners.set(former, part);
      }
    }
    return named;
  };

  const planned = plans.flatMap((each) => each.workers);
  const workers = withDelegates([...listed, ...planned]).filter(
    (worker) => !planned.some(({ narrows }) => narrows === worker),
  );
  let release: Release | undefined;
  const parts: Parts = {
    workers: byName(workers),
    actions: byName([...actions.map(limited), ...workers.flatMap(({ may }) => may)].map(({ target }) => target)),
    facts: byName([...facts.map(limited), ...workers.flatMap(({ reads }) => reads)].map(({ target }) => target)),
    verifiers: byName(verifiers),
    release: () => (release ??= releaseOf(parts)),
  };
  const clash = verifiers.find((verifier) => RESERVED.includes(verifier.name) || parts.workers.has(verifier.name));
  if (clash)
    throw refuse(`the verifier ${clash.name} has the name of a worker or a service; nobody judges their own work`);

  for (const each of plans) checkPrices(`plan("${each.name}")`, each.budget, withDelegates(each.workers));

  const [first = soleTask(listed), ...others] = byName(plans).values();
  if (!first)
    throw refuse(
      "it needs one worker, or a plan that says in which order its workers run, or no workers and some actions",
    );
  for (const { name: source, plan, message } of sources) {
    if (plan && !plans.includes(plan))
      throw refuse(`the source ${source} starts the plan ${plan.name}, which is not among its plans`);
    if (message && ![first, ...others].some(({ messages }) => messages.includes(message)))
      throw refuse(`the source ${source} delivers ${message.name}, which no plan or worker waits for`);
  }
  const made: Colony = {
    kind: "colony",
    name,
    formerly: definition.formerly ?? [],
    parts,
    plans: [first, ...others],
    sources: [...byName(sources).values()],
    policy,
    folder: callersFolder(),
    scope,
  };
  return made as ColonyOf<EntryPoint<Definition>>;
}

/** The plan of a colony that has none: its first worker, if all the others only take delegations. */
function soleTask([only, ...others]: readonly Worker[]): Plan | undefined {
  const delegated = (worker: Worker) => [only, ...others].some((other) => other?.delegates.includes(worker));
  if (!only || !others.every(delegated)) return undefined;
  return plan({ name: only.name, formerly: only.formerly, input: only.input, steps: (input, p) => p.run(only, input) });
}

function callersFolder(): string {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = 1;
    Error.prepareStackTrace = (_error, frames) => frames[0]?.getFileName();
    const trace: { stack?: string } = {};
    Error.captureStackTrace(trace, colony);
    const file = trace.stack?.startsWith("file:") ? fileURLToPath(trace.stack) : trace.stack;
    return file && isAbsolute(file) ? dirname(file) : process.cwd();
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

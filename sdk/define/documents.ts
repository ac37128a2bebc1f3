// A colony as the log keeps it: its policy, its catalog, and each plan with its workers' capabilities.

import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { decodeText } from "../../infra/files/text.ts";
import { checkLimit, loadPolicy } from "../../policy/load.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Action, Fact } from "../../schemas/definitions/actions.ts";
import type { Catalog } from "../../schemas/definitions/catalog.ts";
import { migratesFrom } from "../../schemas/definitions/migration.ts";
import type { PlanGraph, WorkerSpec } from "../../schemas/definitions/plan.ts";
import { type Parts, type Verifier, type Worker, withDelegates } from "../../schemas/definitions/workers.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { MAX_DOCUMENT_BYTES } from "../../schemas/events/commands.ts";
import { type Payload, pack } from "../../schemas/events/parts.ts";
import { describedSchema, loggedSchema } from "../../schemas/values/json-schema.ts";
import type { Plan } from "../plans/plan.ts";
import { budgetOf, checkPrices } from "./budget.ts";
import type { Colony, PolicySource } from "./colony.ts";
import { capabilityOf } from "./release.ts";

const MAX_ACTIONS = 2_000;

export interface PolicyDocuments {
  policy: Payload;
  catalog: Payload;
}

/** Throws an InputError that names the file and line of each problem. */
export function checkedPolicy(colony: Colony, source: PolicySource = colony.policy): Policy {
  const { text, name } = readSource(source, colony.folder);
  const { size } = colony.parts.actions;
  if (size > MAX_ACTIONS)
    throw new InputError(`too_large: the colony has ${size} actions, and may have ${MAX_ACTIONS}`);
  const policy = loadPolicy(text, name, catalogOf(colony));
  const { day, month } = policy.containment.budget ?? {};
  checkPrices(name, { costMicros: day?.costMicros ?? month?.costMicros ?? undefined }, [
    ...colony.parts.workers.values(),
  ]);
  for (const worker of colony.parts.workers.values()) {
    for (const { on, name: target, check } of capabilityOf(worker).limits)
      checkLimit(policy, { kind: on, name: target }, worker.name, check);
  }
  return policy;
}

export function policyDocuments(colony: Colony, source?: PolicySource): PolicyDocuments {
  const { catalog, ...rules } = checkedPolicy(colony, source);
  const raised = Object.entries(catalog.actions).filter(([, { version }]) => version !== "1");
  const versions = Object.fromEntries(raised.map(([name, { version }]) => [name, version]));
  const documents = { policy: pack({ ...rules, ...(raised.length > 0 && { versions }) }), catalog: pack(catalog) };
  if (Buffer.byteLength(documents.policy.text + documents.catalog.text) <= MAX_DOCUMENT_BYTES) return documents;
  throw new InputError(`too_large: the policy and the colony's schemas may take ${MAX_DOCUMENT_BYTES} bytes together`);
}

export function planDocument(plan: Plan, parts: Parts): Payload {
  return pack({ ...graphOf(plan), release: parts.release() });
}

function graphOf({ name, steps, blocks, workers, messages, objective, budget, requires }: Plan): PlanGraph {
  return {
    name,
    steps,
    blocks,
    requires,
    objective: objective ?? null,
    budget: budget ? budgetOf(budget) : null,
    workers: Object.fromEntries(withDelegates(workers).map((worker) => [worker.name, specOf(worker)])),
    messages: Object.fromEntries(messages.map((message) => [message.name, describedSchema(message.payload)])),
  };
}

function specOf(worker: Worker): WorkerSpec {
  const { attempts, retry, model, goal, done, budget, once, reliability, votes, audited } = worker;
  const delegates = worker.delegates.map(({ name }) => name);
  return {
    capability: capabilityOf(worker),
    delegates,
    attempts,
    retry,
    model,
    goal,
    done,
    budget,
    once,
    reliability,
    votes,
    audited,
  };
}

function catalogOf({ name, formerly, parts, plans, scope }: Colony): Catalog {
  const each = <Part, Entry>(named: ReadonlyMap<string, Part>, describe: (part: Part) => Entry) =>
    Object.fromEntries([...named].map(([name, part]) => [name, describe(part)]));
  return {
    colony: name,
    formerly,
    release: parts.release(),
    scope: scope ?? null,
    missionInput: plans.every(({ input }) => input === plans[0].input) ? loggedSchema(plans[0].input, "input") : {},
    actions: each(parts.actions, (action) => ({
      ...actionEntry(action),
      receipt: loggedSchema(action.receipt, "output"),
    })),
    facts: each(parts.facts, factEntry),
    workers: each(parts.workers, workerEntry),
    verifiers: each(parts.verifiers, verifierEntry),
  };
}

/** What the log says of a part. An action's receipt is left out, since an adapter's implementation brings its own schema. */
export function contractOfPart(part: Action | Fact | Worker | Verifier): Record<string, unknown> {
  if (part.kind === "worker") return { ...workerEntry(part), ...specOf(part) };
  if (part.kind === "action") return actionEntry(part);
  return part.kind === "fact" ? factEntry(part) : verifierEntry(part);
}

function actionEntry({ version, migrate, formerly, calls, repeatable, reversibility, input }: Action) {
  const migrates = { version, migratesFrom: migratesFrom({ version, migrate }) };
  return { ...migrates, formerly, calls, repeatable, reversibility, input: loggedSchema(input, "output") };
}

function factEntry({ input, output, calls, formerly }: Fact) {
  return { calls, formerly, input: loggedSchema(input, "input"), output: loggedSchema(output, "output") };
}

function workerEntry({ input, output, model, formerly }: Worker) {
  return { formerly, input: loggedSchema(input, "input"), output: loggedSchema(output, "output"), model };
}

function verifierEntry({ model, catches, wronglyRefuses }: Verifier) {
  return { model, catches, wronglyRefuses };
}

export function readSource(source: PolicySource, folder: string): { text: string; name: string } {
  if (typeof source === "string" && /[\r\n]/.test(source)) return { text: source, name: "policy" };
  if (typeof source !== "string" && !(source instanceof URL))
    return { text: JSON.stringify(source, null, 2), name: "policy" };
  const path = source instanceof URL ? fileURLToPath(source) : resolve(folder, source);
  const name = relative(".", path).startsWith("..") ? path : relative(".", path);
  return { text: decodeText(readPolicyFile(path, name), name), name };
}

function readPolicyFile(path: string, name: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new InputError(`${name}: the policy cannot be read: ${messageOf(error)}`);
  }
}

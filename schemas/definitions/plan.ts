// A plan as it is logged: blocks of steps, and what each of its workers may do. Block 0 is the mission, and its
// argument is the mission's input. A block is opened by the one step that names it, once or many times.

import { z } from "zod";
import { Allowance, Budget, Capability } from "../events/parts.ts";
import type { Json } from "../values/json.ts";
import { sourcesOf } from "../values/template.ts";
import { Release } from "./release.ts";
import { RetryPolicy } from "./retry.ts";

/** Starts the name of the worker behind `p.propose`. The action's name follows. */
export const PROPOSER = "propose.";

/** The most blocks and tasks that one mission may have open at once. */
const MAX_WIDTH = 2_000;
const MAX_ITEMS = 1_000_000;
export const MAX_OBJECTIVE_BYTES = 50_000;

const Template: z.ZodType<Json> = z.json();
const Index = z.int().nonnegative();
const Positive = z.int().positive();
const Rate = z.number().min(0).max(1);
const Sentences = z.array(z.string().min(1).max(2_000)).max(50);

/** What a mission is for. Every attempt is told it afresh, and no worker can change it. */
export const Objective = z.strictObject({
  goal: z.string().min(1).max(10_000),
  /** What is outside the mission. */
  boundaries: Sentences.default([]),
  constraints: Sentences.default([]),
  /** With any of these, the mission is done only once the plan's check has passed. */
  criteria: Sentences.default([]),
});
export type Objective = z.infer<typeof Objective>;

/** A lead as a worker suggests it. Naming a known lead again changes only its status. */
export const LeadSuggestion = z.object({
  name: z.string().min(1).max(500),
  note: z.string().max(2_000).optional(),
  status: z.enum(["open", "promising", "abandoned"]).optional(),
  after: z.array(z.string().max(500)).max(20).optional(),
});

/** A whole number is a count of blocks, and any other a share of them. */
const Tolerance = z
  .number()
  .nonnegative()
  .refine((value) => value < 1 || Number.isInteger(value), "is a share below 1, or a whole number");

/** A number is a quorum: that many must succeed. `settled` and `untilFailure` report failures, and do not fail. */
export const Join = z.union([
  z.enum(["all", "any", "settled", "untilFailure"]),
  Positive,
  z.strictObject({ tolerate: Tolerance }),
]);
export type Join = z.infer<typeof Join>;

/** How many blocks must succeed. */
export function quorumOf(join: Join, total: number): number {
  if (typeof join === "number") return join;
  if (typeof join === "object") return total - allowedFailures(join.tolerate, total);
  if (join === "settled") return 0;
  return join === "any" ? 1 : total;
}

/** The small addend keeps 0.29 of 100 from being 28. */
export const allowedFailures = (tolerate: number, total: number) =>
  tolerate >= 1 ? tolerate : Math.floor(tolerate * total + 1e-9);

function step<const Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) {
  return z.object({
    kind: z.literal(kind),
    /** Its part of a task's path. Unique in its block. */
    name: z.string().regex(/^[\w.#-]{1,100}$/),
    /** The steps of its block that must end before it begins. */
    after: z.array(Index),
    ...shape,
  });
}

export const Step = z.discriminatedUnion("kind", [
  step("run", {
    worker: z.string(),
    input: Template,
    /** Who takes the task over, in turn, once a worker has used its attempts. */
    escalate: z.array(z.string()),
    /** Tasks of one thread are shown its earlier turns. */
    thread: z.string().nullable(),
    /** It repeats a `once` worker's task on purpose. */
    again: z.boolean(),
    /** `plan`: its result becomes the mission's current plan. `check`: it judges the completion criteria. */
    role: z.enum(["work", "plan", "coordinate", "check"]),
  }),
  /** Opens the block of the case that `on` equals, as text. With no such case and no `otherwise`, it fails. */
  step("branch", {
    on: Template,
    cases: z.array(z.object({ equals: z.string(), block: Index })),
    otherwise: Index.nullable(),
  }),
  step("each", {
    items: Template,
    block: Index,
    max: Positive.max(MAX_ITEMS),
    concurrency: Positive,
    join: Join,
    /** The field in which an item lists the positions of the earlier items that it needs. Without it, it needs them all. */
    needs: z.string().optional(),
  }),
  step("fork", { blocks: z.array(Index).min(1), join: Join }),
  /** Each round's output is the next one's argument. */
  step("loop", {
    state: Template,
    block: Index,
    max: Positive,
    onMax: z.enum(["fail", "break"]),
    /** A model draws each round's steps, so an effect that an earlier round made is not made again. */
    redrawn: z.boolean().optional(),
    /** A state that keeps coming back fails the step. */
    distinct: z.boolean().optional(),
  }),
  step("every", {
    periodMs: Positive,
    from: Template,
    until: Template,
    block: Index,
    late: z.enum(["skip", "run"]),
    onFailure: z.enum(["fail", "continue"]),
  }),
  /** Works through a backlog of leads, to which each round may add. */
  step("explore", {
    leads: Template,
    block: Index,
    max: Positive.max(MAX_ITEMS),
    concurrency: Positive,
    /** No more rounds are bought after this many in a row with no new finding. */
    patience: Positive,
  }),
  step("break", { value: Template }),
  step("fail", { reason: Template }),
  /** For `forMs`, or where that is null until a time. */
  step("sleep", { forMs: Positive.nullable(), until: Template }),
  step("wait", {
    message: z.string(),
    timeoutMs: Positive.nullable(),
    onTimeout: z.enum(["fail", "break", "continue"]),
    /** What it breaks with. */
    value: Template,
  }),
  step("settled", { timeoutMs: Positive.nullable() }),
]);
export type Step = z.infer<typeof Step>;
export type StepOf<Kind extends Step["kind"]> = Extract<Step, { kind: Kind }>;

export const WorkerSpec = z.object({
  capability: Capability,
  delegates: z.array(z.string()),
  /** How many attempts may fail before the task does. */
  attempts: Positive,
  /** Format 1 did not log it. */
  retry: RetryPolicy.optional(),
  model: z.string().nullable(),
  /** Its slice of the objective, and its definition of done. */
  goal: z.string().nullable(),
  done: z.string().nullable(),
  /** For each task. */
  budget: Allowance.nullable(),
  /** In one mission, it is not given the same input twice. */
  once: z.boolean(),
  /** The declared chance that one attempt is right, or with `votes` one sample. */
  reliability: Rate.nullable(),
  /** The lead by which an answer must win, where it votes. */
  votes: Positive.nullable(),
  /** Handoffs to it are wanted on record, whatever else they buy. */
  audited: z.boolean(),
});
export type WorkerSpec = z.infer<typeof WorkerSpec>;

/** What `pawl check` holds the plan to. */
export const Requirements = z.strictObject({
  /** The success rate that the whole plan must have, and who answers for it. */
  success: Rate.optional(),
  owner: z.string().min(1).optional(),
  minStep: Rate.optional(),
  maxHandoffs: Index.optional(),
  maxUnverified: Positive.optional(),
});
export type Requirements = z.infer<typeof Requirements>;

const Graph = z.object({
  /** The release that drew it. Format 1 did not log one. */
  release: Release.optional(),
  name: z.string(),
  steps: z.array(Step),
  blocks: z.array(z.object({ steps: z.array(Index), output: Template })).min(1),
  workers: z.record(z.string(), WorkerSpec),
  /** The JSON Schema of each message that it waits for. */
  messages: z.record(z.string(), Template),
  objective: Objective.nullable(),
  budget: Budget.nullable(),
  requires: Requirements,
});
export type PlanGraph = z.infer<typeof Graph>;
export type StepGraph = Pick<PlanGraph, "steps" | "blocks">;

export const PlanGraph = Graph.refine((graph) => {
  const named = graph.steps.flatMap((each) => (each.kind === "run" ? [each.worker, ...each.escalate] : []));
  return named.every((worker) => Object.hasOwn(graph.workers, worker)) && flawOf(graph) === undefined;
});

export function blocksOf(step: Step): number[] {
  if (step.kind === "fork") return step.blocks;
  if (step.kind === "branch") return [...step.cases.map(({ block }) => block), step.otherwise ?? []].flat();
  return "block" in step ? [step.block] : [];
}

export function templatesOf(step: Step): Json[] {
  const fields: Record<string, unknown> = step;
  const names = ["input", "on", "items", "state", "from", "until", "leads", "value", "reason"];
  return names.filter((name) => name in fields).map((name) => fields[name] as Json);
}

/** Why the steps and blocks cannot be run, if they cannot. */
export function flawOf(drawing: StepGraph): string | undefined {
  const seen = new Set<string>();
  function visit(name: string): void {
    if (seen.has(name)) throw new Error(`${name} is used twice`);
    seen.add(name);
  }

  /** `visible` names the values that the block may read. Returns how much of it can be open at once. */
  function widthOf(index: number, visible: Set<string>, inLoop: boolean): number {
    const block = drawing.blocks[index];
    if (!block) throw new Error(`there is no block ${index}`);
    visit(`block ${index}`);
    const outer = [...visible, `block ${index}`];
    const before = new Map<number, number[]>();
    const names = new Set<string>();
    const widths: number[] = [];
    for (const id of block.steps) {
      const step = drawing.steps[id];
      if (!step || names.has(step.name)) throw new Error(`step ${id} is missing, or shares its name`);
      visit(`step ${id}`);
      names.add(step.name);
      if (!step.after.every((other) => before.has(other)))
        throw new Error(`${step.name} follows a step of another block`);
      const earlier = [...new Set(step.after.flatMap((other) => [other, ...(before.get(other) ?? [])]))];
      before.set(id, earlier);
      const known = new Set([...outer, ...earlier.map((other) => `step ${other}`)]);
      checkReads(templatesOf(step), known, step.name);
      const breaks = step.kind === "break" || (step.kind === "wait" && step.onTimeout === "break");
      if (breaks && !inLoop) throw new Error(`${step.name} breaks, but is not directly in a loop`);
      widths.push(widthOfStep(step, known.add(`gathered ${id}`), inLoop));
    }
    checkReads([block.output], new Set([...outer, ...block.steps.map((id) => `step ${id}`)]), "an output");
    const inSequence = block.steps.every((id, position) => before.get(id)?.length === position);
    return Math.max(1, inSequence ? Math.max(0, ...widths) : sum(widths));
  }

  function widthOfStep(step: Step, known: Set<string>, inLoop: boolean): number {
    const loops = step.kind === "loop" || step.kind === "every" || (step.kind === "branch" && inLoop);
    const widths = blocksOf(step).map((block) => widthOf(block, known, loops));
    if (step.kind === "fork") return sum(widths);
    return Math.max(1, ...widths) * ("concurrency" in step ? Math.min(step.concurrency, step.max) : 1);
  }

  try {
    const width = widthOf(0, new Set(), false);
    return width > MAX_WIDTH ? `it could run ${width} tasks at once, and the limit is ${MAX_WIDTH}` : undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

function checkReads(templates: Json[], known: Set<string>, reader: string): void {
  if (templates.flatMap(sourcesOf).every((source) => known.has(source.join(" ")))) return;
  throw new Error(`${reader} reads a value from inside a block that it is not in; return the value from that block`);
}

/** Whether the join gives a report on every block. */
export const reportsEach = (join: Join) => join === "settled" || typeof join === "object";

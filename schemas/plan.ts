// A plan as it is logged: its steps, and what each of its workers may do.
import { z } from "zod";
import { Capability } from "./events/parts.ts";
import { isJsonObject, type Json } from "./json.ts";

/** JSON in which `{ "$step": [n, ...path] }` stands for part of step n's output. Step 0 is the mission's input. */
const Template: z.ZodType<Json> = z.json();

export const REFERENCE = "$step";

export const WorkerSpec = z.object({
  capability: Capability,
  delegates: z.array(z.string()),
  /** How many attempts may fail before the task does. */
  attempts: z.int().positive(),
  model: z.string().nullable(),
});
export type WorkerSpec = z.infer<typeof WorkerSpec>;

export const PlanGraph = z
  .object({
    name: z.string(),
    workers: z.record(z.string(), WorkerSpec),
    steps: z.array(z.object({ task: z.string(), worker: z.string(), input: Template })),
    output: Template,
  })
  .refine(
    ({ steps, workers }) => steps.every(({ worker }) => Object.hasOwn(workers, worker)),
    "a step names a worker that the plan does not describe",
  )
  .refine(({ steps }) => new Set(steps.map(({ task }) => task)).size === steps.length, "two steps share a task name");
export type PlanGraph = z.infer<typeof PlanGraph>;

/** Fills a template in. A reference to a field that is not there is left out of an object, and null elsewhere. */
export function fill(template: Json, outputOf: (step: number) => Json): Json | undefined {
  if (Array.isArray(template)) return template.map((item) => fill(item, outputOf) ?? null);
  if (!isJsonObject(template)) return template;
  const reference = template[REFERENCE];
  if (Array.isArray(reference))
    return reference.slice(1).reduce<Json | undefined>(member, outputOf(Number(reference[0])));
  const members = Object.entries(template).map(([key, value]) => [key, fill(value, outputOf)]);
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}

/** The key of an artifact reference: `{ "$pawl": [hash, ...path] }` stands for part of a stored value. */
export const ARTIFACT = "$pawl";

export function member(value: Json | undefined, key: Json): Json | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const artifact = isJsonObject(value) && value[ARTIFACT];
  if (Array.isArray(artifact)) return { [ARTIFACT]: [...artifact, key] };
  return Object.hasOwn(value, String(key)) ? (value as Record<string, Json>)[String(key)] : undefined;
}

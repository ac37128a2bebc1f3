import { z } from "zod";
import type { Worker } from "../schemas/definitions.ts";
import { InputError, messageOf } from "../schemas/errors.ts";
import type { PlanGraph } from "../schemas/plan.ts";
import { Callback, check, PartName, Schema } from "./checks.ts";
import { type Filled, type Ref, reference, type Template, templateOf } from "./references.ts";

export interface PlanBuilder {
  /** Adds a task. It starts once the result of the one before has been accepted. */
  run<Input, Output>(worker: Worker<Input, Output>, input: NoInfer<Template<Input>>): Ref<Output>;
}

export interface Plan<Input = unknown, Output = unknown> extends Pick<PlanGraph, "name" | "steps" | "output"> {
  readonly kind: "plan";
  readonly input: z.ZodType<unknown, Input>;
  readonly workers: readonly Worker[];
  /** For type inference alone. */
  readonly types?: { output: Output };
}

export interface PlanDefinition<Input extends z.ZodType, Output> {
  name: string;
  input: Input;
  /** Runs once, on references, to draw the plan. What it returns is the mission's output. */
  steps(input: Ref<z.output<Input>>, p: PlanBuilder): Output;
}

const Shape = z.strictObject({ name: PartName, input: Schema, steps: Callback });

/**
 * The tasks of a mission, as data.
 *
 * @example
 * const desk = plan({
 *   name: "desk",
 *   input: Ticket,
 *   steps: (ticket, p) => p.run(payer, { orderId: ticket.orderId, amountCents: p.run(assessor, ticket).amountCents }),
 * });
 */
export function plan<Input extends z.ZodType, Output>(
  definition: PlanDefinition<Input, Output>,
): Plan<z.input<Input>, Filled<Output>> {
  check("plan", Shape, definition);
  const steps: PlanGraph["steps"] = [];
  const runs = new Map<Worker, number>();
  const builder: PlanBuilder = {
    run(worker, input) {
      if (worker?.kind !== "worker") throw new InputError("p.run takes a worker, and then its input");
      const count = (runs.get(worker) ?? 0) + 1;
      runs.set(worker, count);
      steps.push({
        task: count === 1 ? worker.name : `${worker.name}#${count}`,
        worker: worker.name,
        input: templateOf(input),
      });
      return reference(steps.length);
    },
  };
  const { name } = definition;
  try {
    const drawn = definition.steps(reference(0), builder);
    if (drawn instanceof Promise) throw new InputError("steps draws the plan at once, and cannot be async");
    const input = definition.input as z.ZodType<unknown, z.input<Input>>;
    return { kind: "plan", name, input, steps, output: templateOf(drawn), workers: [...runs.keys()] };
  } catch (error) {
    throw new InputError(`plan("${name}"): ${messageOf(error)}`, { cause: error });
  }
}

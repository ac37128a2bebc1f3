import { z } from "zod";
import { sharedModel } from "../../schemas/definitions/models.ts";
import { flawOf, Objective, Requirements, type StepGraph } from "../../schemas/definitions/plan.ts";
import { type Message, type Worker, withDelegates } from "../../schemas/definitions/workers.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { MissionBudget } from "../define/budget.ts";
import { Callback, check, Formerly, madeBy, PartName, Schema } from "../define/checks.ts";
import { PlanDraft } from "./draft.ts";
import type { PlanBuilder } from "./patterns.ts";
import { patternsOn } from "./patterns.ts";
import { refusePlainConditions } from "./plain-conditions.ts";
import type { Filled, Ref } from "./references.ts";
import { drawRun, stepsOn } from "./steps.ts";

export interface Plan<Input = unknown, Output = unknown> extends StepGraph {
  readonly kind: "plan";
  readonly name: string;
  readonly formerly: readonly string[];
  readonly input: z.ZodType<unknown, Input>;
  readonly workers: readonly Worker[];
  readonly messages: readonly Message[];
  readonly objective: Objective | undefined;
  readonly budget: MissionBudget | undefined;
  readonly requires: Requirements;
  /** For type inference alone. */
  readonly types?: { output: Output };
}

type CompletionCheck = Worker<unknown, { passed: boolean; reason: string }>;

export interface PlanDefinition<Input extends z.ZodType, Output> {
  name: string;
  /** Its earlier names. Work that began under one of them goes on with this. */
  formerly?: readonly string[];
  input: Input;
  /** Draws the plan, on references. It runs several times as the plan is defined, and returns the mission's output. */
  steps(input: Ref<z.output<Input>>, p: PlanBuilder): Output;
  /** Every attempt is told it. A mission can be started with another. */
  objective?: z.input<typeof Objective>;
  /** Gets `{ input, output }` after the last step, and judges the objective's criteria. It takes no other part. */
  check?: CompletionCheck | undefined;
  /** Lets the check run on a model that one of the plan's workers runs on. */
  allowSameModel?: boolean;
  budget?: MissionBudget;
  /** What `pawl check` holds the plan to. */
  requires?: Requirements;
}

const Shape = z.strictObject({
  name: PartName,
  formerly: Formerly,
  input: Schema,
  steps: Callback,
  objective: Objective.optional(),
  check: madeBy("worker").optional(),
  allowSameModel: z.boolean().optional(),
  budget: MissionBudget.optional(),
  requires: Requirements.optional(),
});

/**
 * The steps of a mission, as data.
 *
 * @example
 * const desk = plan({
 *   name: "desk",
 *   input: Ticket,
 *   steps(ticket, p) {
 *     const { due, amountCents } = p.run(assessor, ticket);
 *     p.when(due, () => p.propose(refund, { orderId: ticket.orderId, amountCents }));
 *   },
 * });
 */
export function plan<Input extends z.ZodType, Output>(
  definition: PlanDefinition<Input, Output>,
): Plan<z.input<Input>, Filled<Output>> {
  check("plan", Shape, definition);
  const { name, budget, requires = {} } = definition;
  const objective = definition.objective && Objective.parse(definition.objective);
  try {
    if (objective?.criteria.length && !definition.check)
      throw new InputError("its objective has criteria, so it needs a check");
    const { steps, blocks, workers, messages } = draw(definition);
    const flaw = flawOf({ steps, blocks });
    if (flaw) throw new InputError(flaw);
    const choices = choicesIn([definition.input, ...[...workers].map(({ output }) => output)]);
    refusePlainConditions(
      definition.steps,
      (trial) => draw({ ...definition, steps: trial, check: undefined }),
      choices,
    );
    const input = definition.input as z.ZodType<unknown, z.input<Input>>;
    return {
      kind: "plan",
      name,
      formerly: definition.formerly ?? [],
      input,
      steps,
      blocks,
      workers: [...workers],
      messages: [...new Set([...messages, ...withDelegates(workers).flatMap(({ receives }) => receives)])],
      objective,
      budget,
      requires,
    };
  } catch (error) {
    throw new InputError(`plan("${name}"): ${messageOf(error)}`, { cause: error });
  }
}

function draw<Input extends z.ZodType>(definition: PlanDefinition<Input, unknown>): PlanDraft {
  const draft = new PlanDraft();
  const steps = stepsOn(draft);
  draft.block<z.output<Input>>((input) => {
    const output = definition.steps(input, { ...steps, ...patternsOn(steps) });
    if (!definition.check) return output;
    checkIndependence(definition.check, withDelegates(draft.workers), definition.allowSameModel);
    const verdict = drawRun(draft, definition.check, { input, output }, { role: "check" }) as Ref<{
      passed: boolean;
      reason: string;
    }>;
    steps.when(
      verdict.passed,
      () => null,
      () => steps.fail("check_failed: ", verdict.reason),
    );
    return output;
  });
  return draft;
}

/** The texts that the schemas' enums and literals allow, up to a number that is quick to try. */
function choicesIn(schemas: (z.ZodType | undefined)[]): string[] {
  const choices = new Set<string>();
  function override({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
    for (const value of jsonSchema.enum ?? [jsonSchema.const]) if (typeof value === "string") choices.add(value);
  }
  for (const schema of schemas) if (schema) z.toJSONSchema(schema, { unrepresentable: "any", override });
  return [...choices].slice(0, 20);
}

function checkIndependence(
  { name, model, may, delegates }: CompletionCheck,
  others: Worker[],
  allowSameModel = false,
): void {
  if (others.some((other) => other.name === name) || may.length + delegates.length > 0) {
    throw new InputError(`its check, ${name}, must not run a step, propose or delegate: nobody judges their own work`);
  }
  const twin = others.find((other) => sharedModel(model, other.model));
  if (twin && !allowSameModel)
    throw new InputError(`its check runs on ${model}, as ${twin.name} does; set allowSameModel if that is meant`);
}

import { z } from "zod";
import { type Model, modelNames, type ProviderOptions } from "../../schemas/definitions/models.ts";
import type { Worker } from "../../schemas/definitions/workers.ts";
import { InputError } from "../../schemas/errors.ts";
import type { Stored } from "../../schemas/values/json.ts";
import { checkPrices, type Spender } from "../define/budget.ts";
import { check, ModelShape, NotTaken } from "../define/checks.ts";
import { type WorkerDefinition, worker } from "../define/worker.ts";
import {
  namesOfUnpriced,
  type Price,
  type PricedModel,
  PricedModelShape,
  PriceShape,
  ProviderOptionsShape,
  priced,
} from "./price.ts";
import { AnswerFormat } from "./replies.ts";
import { ToolLoop } from "./tool-loop.ts";
import { toolsOf } from "./tools.ts";

export interface ModelWorkerDefinition<Input extends z.ZodType, Output>
  extends Omit<WorkerDefinition<Input, Output>, "run" | "model" | "delegates"> {
  model: Model;
  instructions: string;
  /** Without it, only tokens are counted, and a budget of `costMicros` is refused. */
  price?: Price;
  /** Asked in turn when a model fails, refuses or is cut off, or its breaker is open. Each use adds a unit of debt. */
  fallback?: readonly PricedModel[];
  /** How many turns one attempt may take. The default is 12. */
  maxSteps?: number;
  /** A reply that runs into this is thrown away. The default is 16,000, which leaves room to reason. */
  maxOutputTokens?: number;
  temperature?: number;
  providerOptions?: ProviderOptions;
}

const Shape = z.looseObject({
  model: ModelShape,
  instructions: z.string().min(1),
  price: PriceShape.optional(),
  fallback: z.array(PricedModelShape).optional(),
  maxSteps: z.int().positive().max(500).optional(),
  maxOutputTokens: z.int().positive().optional(),
  temperature: z.number().nonnegative().optional(),
  providerOptions: ProviderOptionsShape.optional(),
  run: NotTaken,
  delegates: NotTaken,
});

/**
 * A worker that is a model with tools, through the AI SDK (the `ai` package). Without `output`, its result is text.
 *
 * @example
 * const agent = modelWorker({
 *   name: "agent",
 *   model: openai("gpt-4o"),
 *   instructions: "Refund what arrived broken.",
 *   input: Ticket,
 *   output: z.object({ reply: z.string() }),
 *   reads: [order],
 *   may: [refund],
 * });
 */
export function modelWorker<Input extends z.ZodType, Output = string>(
  definition: ModelWorkerDefinition<Input, Output>,
): Worker<z.input<Input>, Stored<Output>> {
  check("modelWorker", Shape, definition);
  const { model, instructions, price, fallback = [], maxSteps = 12, ...rest } = definition;
  const { maxOutputTokens, temperature, providerOptions, ...common } = rest;
  const where = `modelWorker("${common.name}")`;
  const models = [price ? { model, price } : model, ...fallback];
  const made: Worker<z.input<Input>, Stored<Output>> & Spender = {
    ...worker({ ...common, run: (input, context) => new ToolLoop(agent, input, context).run() as Promise<Output> }),
    model: modelNames(models.map((each) => priced(each).model)),
    unpricedModels: namesOfUnpriced(models),
  };
  checkPrices(where, common.budget, [made]);

  const tools = toolsOf(made);
  const twin = tools.find(({ name }, index) => tools.findIndex((other) => other.name === name) < index);
  if (twin) throw new InputError(`${where}: two of its tools would be named ${twin.name}`);
  const format = common.output && new AnswerFormat(common.output);
  const settings = { maxOutputTokens, temperature, providerOptions };
  const agent = { models, instructions, tools, format, maxSteps, settings };
  return made;
}

import type { ToolResultPart } from "ai";
import { z } from "zod";
import { reasonOf } from "../../infra/redact.ts";
import type { Meter, Worker, WorkerContext } from "../../schemas/definitions.ts";
import { InputError } from "../../schemas/errors.ts";
import { type Model, modelName, modelNames } from "../../schemas/models.ts";
import { check, describedSchema, ModelShape, NotTaken } from "../checks.ts";
import { type WorkerDefinition, worker } from "../worker.ts";
import { callModel, type Reply, type Request } from "./call.ts";
import { type Price, type PricedModel, PricedModelShape, PriceShape, priced } from "./price.ts";
import { promptOf } from "./prompt.ts";
import { readReply } from "./replies.ts";
import { runTool, toolsOf } from "./tools.ts";

export interface ModelWorkerDefinition<Input extends z.ZodType, Output>
  extends Omit<WorkerDefinition<Input, Output>, "run" | "model" | "delegates"> {
  model: Model;
  instructions: string;
  /** Without it, a call costs tokens but no money. */
  price?: Price;
  /** Asked in turn when a call fails or the model's breaker is open. Each use adds a unit of debt. */
  fallback?: readonly PricedModel[];
  /** How many calls one attempt may make. The default is 12. */
  maxSteps?: number;
  /** A reply that runs into this is thrown away. The default is 2,000. */
  maxOutputTokens?: number;
  temperature?: number;
}

const Shape = z.looseObject({
  model: ModelShape,
  instructions: z.string().min(1),
  price: PriceShape.optional(),
  fallback: z.array(PricedModelShape).optional(),
  maxSteps: z.int().positive().max(500).optional(),
  maxOutputTokens: z.int().positive().optional(),
  temperature: z.number().nonnegative().optional(),
  run: NotTaken,
  delegates: NotTaken,
});

/** What came of one call. It is recorded, so an attempt that resumes another asks the model nothing twice. */
type Turn = { result: unknown } | { discarded: "answer" | "cutOff" } | Pick<Reply, "calls" | "message">;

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
): Worker<z.input<Input>, Output> {
  check("modelWorker", Shape, definition);
  const {
    model,
    instructions,
    price,
    fallback = [],
    maxSteps = 12,
    maxOutputTokens = 2_000,
    temperature,
    ...common
  } = definition;
  const models = [price ? { model, price } : model, ...fallback];
  const schema = common.output && describedSchema(common.output);
  const made = worker({ ...common, run });
  const tools = toolsOf(made);
  const twin = tools.find(({ name }, index) => tools.findIndex((other) => other.name === name) < index);
  if (twin) throw new InputError(`modelWorker("${made.name}"): two of its tools would be named ${twin.name}`);
  const offered = tools.map(({ name, description, schema }) => ({ name, description, schema }));

  function turnOf({ text, calls, message, cutOff }: Reply, meter: Meter): Turn {
    if (cutOff) {
      meter.discard(`it ran into the limit of ${maxOutputTokens} tokens`);
      return { discarded: "cutOff" };
    }
    if (calls.length > 0) return { calls, message: message && JSON.parse(JSON.stringify(message, withoutLostDigits)) };
    const read = common.output ? readReply(text, common.output) : ({ ok: true, value: text } as const);
    if (read.ok) return { result: read.value };
    meter.discard(read.problem);
    return { discarded: "answer" };
  }

  async function run(input: unknown, context: WorkerContext): Promise<Output> {
    const { system, messages } = promptOf(instructions, input, schema, context);
    // Many servers cannot both offer tools and hold a reply to a schema, so that waits until the model tries to answer.
    let answering = tools.length === 0;
    for (let step = 1; step <= maxSteps; step++) {
      // After a failure these names are new, so the transcript starts afresh.
      const label = `${context.assignment.failures}.${step}`;
      const request = {
        system,
        messages,
        maxOutputTokens,
        temperature,
        tools: offered,
        format: answering ? schema : undefined,
      };
      const turn: Turn = await context.record(`turn ${label}`, () => firstToAnswer(context, models, request, turnOf));
      if ("result" in turn) return turn.result as Output;
      if ("discarded" in turn) {
        answering ||= turn.discarded === "answer";
        continue;
      }
      const results = turn.calls.map(async (call, index): Promise<ToolResultPart> => {
        const output = await runTool(context, tools, call, `read ${label}.${index}`);
        return { type: "tool-result", toolCallId: call.id, toolName: call.name, output };
      });
      messages.push(...(turn.message ? [turn.message] : []), { role: "tool", content: await Promise.all(results) });
    }
    throw new Error(`max_steps: the model gave no usable answer in ${maxSteps} calls`);
  }

  return { ...made, model: modelNames(models.map((each) => priced(each).model)) };
}

async function firstToAnswer(
  context: WorkerContext,
  models: PricedModel[],
  request: Request,
  use: (reply: Reply, meter: Meter) => Turn,
): Promise<Turn> {
  const [first, ...others] = models as [PricedModel, ...PricedModel[]];
  try {
    return await callModel(context, first, request, use);
  } catch (error) {
    if (others.length === 0 || context.signal.aborted) throw error;
    context.workaround(`model:${modelName(priced(first).model)}`, reasonOf(error));
    return firstToAnswer(context, others, request, use);
  }
}

/** The transcript must be fit for the log. The call itself is refused from the model's own text. */
function withoutLostDigits(_key: string, value: unknown): unknown {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? "(too many digits)" : value;
}

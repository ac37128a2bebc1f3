import { z } from "zod";
import { reasonOf } from "../../infra/redact.ts";
import type { Meter, Worker, WorkerContext } from "../../schemas/definitions.ts";
import { InputError } from "../../schemas/errors.ts";
import { modelName, modelNames } from "../../schemas/models.ts";
import { chooseLead, MAX_LEAD } from "../../schemas/voting.ts";
import { Callback, check, describedSchema, NotTaken, Schema } from "../checks.ts";
import { type WorkerDefinition, worker } from "../worker.ts";
import { Ballot } from "./ballot.ts";
import { callModel } from "./call.ts";
import { type PricedModel, PricedModelShape, priced } from "./price.ts";
import { promptOf } from "./prompt.ts";
import { readReply } from "./replies.ts";

type Source<Input> =
  | {
      /** They take turns, which makes a shared mistake less likely. */
      models: readonly PricedModel[];
      instructions: string;
      /** A reply that runs into this is thrown away. The default is 1,000. */
      maxOutputTokens?: number;
      temperature?: number;
    }
  | {
      /** Gives one reply, as a model's text. */
      sample(input: Input, context: { signal: AbortSignal; meter: Meter }): string | PromiseLike<string>;
      /** A longer reply is thrown away. The default is 4,000 characters. */
      maxLength?: number;
    };

export type VotingWorkerDefinition<Input extends z.ZodType, Output> = Omit<
  WorkerDefinition<Input, Output>,
  "run" | "model" | "may" | "reads" | "delegates"
> &
  Source<z.output<Input>> & {
    /** Two samples agree when their outputs are equal, so leave free text out of it. */
    output: z.ZodType<Output>;
    /** The lead that wins, or what to choose it from: how often a sample is wrong, over how many steps, for what chance of no error. */
    k: number | { errorRate: number; steps: number; success: number };
    /** Says why an answer should be thrown away uncounted, such as a broken rule. */
    screen?(answer: Output, input: z.output<Input>): string | undefined;
    /** The attempt fails if no answer has won after this many, discards included. The default is 20 times k. */
    maxSamples?: number;
  };

const Chance = z.number().gt(0).lt(1);

const Shape = z
  .looseObject({
    output: Schema,
    k: z.union([
      z.int().min(1).max(MAX_LEAD),
      z.strictObject({ errorRate: Chance, steps: z.int().positive(), success: Chance }),
    ]),
    models: z.array(PricedModelShape).min(1).optional(),
    instructions: z.string().min(1).optional(),
    sample: Callback.optional(),
    screen: Callback.optional(),
    maxSamples: z.int().positive().optional(),
    maxOutputTokens: z.int().positive().optional(),
    temperature: z.number().nonnegative().optional(),
    maxLength: z.int().positive().optional(),
    run: NotTaken,
    model: NotTaken,
    may: NotTaken,
    reads: NotTaken,
    delegates: NotTaken,
  })
  .refine(
    ({ models, instructions, sample }) => (sample ? !models : models && instructions),
    "it needs models and instructions, or else sample",
  );

const OWN_KEYS = [
  "k",
  "screen",
  "maxSamples",
  "models",
  "instructions",
  "maxOutputTokens",
  "temperature",
  "sample",
  "maxLength",
];

/**
 * A worker that samples until one answer leads by k. A malformed or overlong reply is thrown away, not repaired.
 *
 * @example
 * const extract = votingWorker({
 *   name: "extract",
 *   input: z.string(),
 *   output: z.object({ orderId: z.string(), amountCents: z.int() }),
 *   models: [small, other],
 *   instructions: "Give the order's id and the amount.",
 *   k: { errorRate: 0.05, steps: 1_000, success: 0.99 },
 * });
 */
export function votingWorker<Input extends z.ZodType, Output>(
  definition: VotingWorkerDefinition<Input, Output>,
): Worker<z.input<Input>, Output> {
  check("votingWorker", Shape, definition);
  const { name, output, screen } = definition;
  const k = leadOf(name, definition.k);
  const { maxSamples = 20 * k } = definition;
  const format = "models" in definition ? describedSchema(output) : undefined;

  async function run(input: z.output<Input>, context: WorkerContext): Promise<Output> {
    const ballot = new Ballot<Output>(k);
    const failing = new Map<PricedModel, unknown>();

    function count(reply: string, overlong: boolean, meter: Meter): void {
      const read = overlong ? ({ ok: false, problem: "it is too long" } as const) : readReply(reply, output);
      if (!read.ok) return meter.discard(read.problem);
      const flaw = screen?.(read.value, input);
      if (flaw !== undefined) return meter.discard(flaw);
      meter.answer(read.value);
      ballot.add(read.value);
    }

    async function buy(indices: number[]): Promise<unknown> {
      if ("sample" in definition) {
        const { sample, maxLength = 4_000 } = definition;
        return context.spend(name, {}, async (meter) => {
          const replies = await Promise.all(indices.map(() => sample(input, { signal: context.signal, meter })));
          for (const reply of replies) count(reply, reply.length > maxLength, meter);
        });
      }
      const { instructions, maxOutputTokens = 1_000, temperature } = definition;
      const models = definition.models.filter((model) => !failing.has(model));
      if (models.length === 0) throw [...failing.values()].at(-1);
      const request = { ...promptOf(instructions, input, format, context), maxOutputTokens, temperature, format };
      const ask = (model: PricedModel) =>
        callModel(context, model, request, ({ text, cutOff }, meter) => count(text, cutOff, meter)).catch((error) =>
          failing.set(model, error),
        );
      return Promise.all(indices.map((index) => ask(models[index % models.length] as PricedModel)));
    }

    for (let bought = 0; bought < maxSamples && !ballot.winner; ) {
      await buy(Array.from({ length: Math.min(ballot.needed, maxSamples - bought) }, () => bought++));
    }
    const { winner } = ballot;
    if (!winner) throw new Error(`no_majority: no answer led by ${k} after ${maxSamples} samples`);
    for (const [model, error] of failing)
      context.workaround(`model:${modelName(priced(model).model)}`, reasonOf(error));
    return winner.answer;
  }

  const common = Object.fromEntries(
    Object.entries(definition).filter(([key]) => !OWN_KEYS.includes(key)),
  ) as unknown as WorkerDefinition<Input, Output>;
  const measured = typeof definition.k === "object" ? { reliability: 1 - definition.k.errorRate } : {};
  const model = "models" in definition ? modelNames(definition.models.map((each) => priced(each).model)) : null;
  return { ...worker({ ...measured, ...common, run }), votes: k, model };
}

function leadOf(name: string, k: VotingWorkerDefinition<z.ZodType, unknown>["k"]): number {
  const lead = typeof k === "number" ? k : chooseLead(k.errorRate, k.steps, k.success);
  if (lead === undefined)
    throw new InputError(`votingWorker("${name}"): no lead up to ${MAX_LEAD} is enough at that error rate`);
  return lead;
}

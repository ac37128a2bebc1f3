// A worker's call to a model, reserved against the budget before it is made.

import { modelName } from "../../schemas/definitions/models.ts";
import type { Meter, WorkerContext } from "../../schemas/definitions/workers.ts";
import { generate, MODEST_OUTPUT_TOKENS, type ModelReply, type ModelRequest, ROOMY_OUTPUT_TOKENS } from "./generate.ts";
import { costOf, type PricedModel, priced } from "./price.ts";

/** Text takes about four bytes a token, and JSON fewer, so this rarely reserves too little. */
const BYTES_PER_TOKEN = 2;

/**
 * `use` runs before the cost is reported, so that it can say what became of the reply. It is also given a reply that
 * was refused or cut off. A reply that ended in an error throws, as a failed call does.
 */
export async function callModel<T>(
  context: WorkerContext,
  given: PricedModel,
  request: ModelRequest,
  use: (reply: ModelReply, meter: Meter) => T,
): Promise<T> {
  const { model, price } = priced(given);
  const input = Math.ceil(Buffer.byteLength(JSON.stringify(request)) / BYTES_PER_TOKEN);

  function call<Used>(maxOutputTokens: number | undefined, onReply: (reply: ModelReply, meter: Meter) => Used) {
    const output = maxOutputTokens ?? ROOMY_OUTPUT_TOKENS;
    return context.spend(model, costOf({ input, output }, price), async (meter) => {
      const reply = await generate(model, { ...request, maxOutputTokens }, context.signal);
      const { usage, unfinished } = reply;
      meter.charge(costOf({ ...usage, input: usage.input ?? input, output: usage.output ?? output }, price));
      if (unfinished?.code === "model_failed") throw unfinishedError(given, unfinished);
      return onReply(reply, meter);
    });
  }

  const limit = smallestLimit(context, price?.output ?? 0);
  if (request.maxOutputTokens !== undefined || limit === Number.POSITIVE_INFINITY)
    return call(request.maxOutputTokens, use);

  // Large reservations would exhaust a budget that the real costs fit, so more room is taken only when it is needed.
  const room = Math.floor(limit / 2);
  const first = await call(MODEST_OUTPUT_TOKENS, (reply, meter) => {
    if (reply.unfinished?.code !== "model_cut_off" || room <= MODEST_OUTPUT_TOKENS) return { used: use(reply, meter) };
    meter.discard(reply.unfinished.reason);
    return undefined;
  });
  return first ? first.used : call(room < ROOMY_OUTPUT_TOKENS ? room : undefined, use);
}

export function unfinishedError(model: PricedModel, { code, reason }: { code: string; reason: string }): Error {
  return new Error(`${code}: ${modelName(priced(model).model)} gave no usable reply: ${reason}`);
}

/** How many output tokens the tightest of the mission's and the task's budgets allows in all. */
function smallestLimit({ assignment }: WorkerContext, microsPerToken: number): number {
  const limits = [assignment.budget.mission, assignment.budget.task].flatMap((budget) => [
    budget?.tokens ?? Number.POSITIVE_INFINITY,
    microsPerToken > 0 ? (budget?.costMicros ?? Number.POSITIVE_INFINITY) / microsPerToken : Number.POSITIVE_INFINITY,
  ]);
  return Math.min(...limits);
}

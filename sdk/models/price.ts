// A model with its price. Public types name these, so this imports nothing from `ai`, which a user may not have.
import { z } from "zod";
import { type Model, modelName } from "../../schemas/definitions/models.ts";
import { ModelShape } from "../define/checks.ts";

/** In the currency's units for a million tokens, as providers quote it. */
export interface Price {
  input: number;
  output: number;
  /** For input that the provider read from its cache. The default is `input`. */
  cachedInput?: number;
  /** For input that the provider wrote to its cache. The default is `input`. */
  cacheWrite?: number;
}

export type PricedModel = Model | { model: Model; price: Price };

/** Counts of tokens, where the provider gave them. `input` includes the cached ones. */
export type TokenUsage = { [Kind in keyof Price]: number | undefined };

const Rate = z.number().nonnegative();
export const PriceShape = z.strictObject({
  input: Rate,
  output: Rate,
  cachedInput: Rate.optional(),
  cacheWrite: Rate.optional(),
});
export const PricedModelShape = z.union([ModelShape, z.strictObject({ model: ModelShape, price: PriceShape })]);
export const ProviderOptionsShape = z.record(z.string(), z.record(z.string(), z.unknown()));

export function priced(given: PricedModel): { model: Model; price: Price | undefined } {
  return typeof given === "object" && "price" in given ? given : { model: given, price: undefined };
}

export function namesOfUnpriced(models: readonly PricedModel[]): string[] {
  return models.map(priced).flatMap(({ model, price }) => (price ? [] : (modelName(model) ?? [])));
}

export function costOf(usage: TokenUsage, price: Price | undefined): { tokens: number; costMicros: number } {
  const { input = 0, output = 0, cachedInput = 0, cacheWrite = 0 } = usage;
  const tokens = input + output;
  if (!price) return { tokens, costMicros: 0 };
  const uncached = Math.max(0, input - cachedInput - cacheWrite);
  const micros =
    uncached * price.input +
    cachedInput * (price.cachedInput ?? price.input) +
    cacheWrite * (price.cacheWrite ?? price.input) +
    output * price.output;
  return { tokens, costMicros: Math.ceil(micros) };
}

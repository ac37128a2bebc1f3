// A model with its price. Public types name these, so this imports nothing from `ai`, which a user may not have.
import { z } from "zod";
import type { Model } from "../../schemas/models.ts";
import { ModelShape } from "../checks.ts";

/** In the currency's units for a million tokens, as providers quote it. */
export type Price = { input: number; output: number };
export type PricedModel = Model | { model: Model; price: Price };

export const PriceShape = z.strictObject({ input: z.number().nonnegative(), output: z.number().nonnegative() });
export const PricedModelShape = z.union([ModelShape, z.strictObject({ model: ModelShape, price: PriceShape })]);

export function priced(given: PricedModel): { model: Model; price: Price } {
  return typeof given === "object" && "price" in given ? given : { model: given, price: { input: 0, output: 0 } };
}

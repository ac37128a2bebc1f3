// Budgets as users write them, with the parts that have no limit left out.
import { z } from "zod";
import type { Worker } from "../../schemas/definitions/workers.ts";
import { InputError } from "../../schemas/errors.ts";
import { type Allowance, type Budget, Count } from "../../schemas/events/parts.ts";

export const TaskBudget = z.strictObject({
  tokens: Count.optional(),
  /** Money, in millionths of the currency's unit. */
  costMicros: Count.optional(),
  /** Reads and proposed actions. */
  toolCalls: Count.optional(),
});
export type TaskBudget = z.infer<typeof TaskBudget>;

export const MissionBudget = TaskBudget.extend({
  /** From the mission's start, waits included. */
  timeMs: z
    .int()
    .positive()
    .max(2 ** 45)
    .optional(),
  /** How many attempts may run at once. */
  concurrency: Count.positive().optional(),
  escalations: Count.optional(),
});
export type MissionBudget = z.infer<typeof MissionBudget>;

export function allowanceOf({ tokens, costMicros, toolCalls }: TaskBudget): Allowance {
  return { tokens: tokens ?? null, costMicros: costMicros ?? null, toolCalls: toolCalls ?? null };
}

export function budgetOf(budget: MissionBudget): Budget {
  const { timeMs = null, concurrency = null, escalations = null } = budget;
  return { ...allowanceOf(budget), timeMs, concurrency, escalations };
}

/** A model worker lists the models that it has no price for. */
export type Spender = Pick<Worker, "name"> & { unpricedModels?: readonly string[] };

/** Calls to a model with no price would cost nothing, so a limit on money would not hold. `where` opens the message. */
export function checkPrices(where: string, budget: TaskBudget | undefined, workers: readonly Spender[]): void {
  if (budget?.costMicros === undefined) return;
  for (const { name, unpricedModels = [] } of workers) {
    if (unpricedModels.length === 0) continue;
    throw new InputError(
      `${where}: the budget limits costMicros, but the worker ${name} has no price for ${unpricedModels.join(", ")}. ` +
        "Give each of its models a price, which is { input: 0, output: 0 } for a free one, or limit tokens instead.",
      { code: "price_missing" },
    );
  }
}

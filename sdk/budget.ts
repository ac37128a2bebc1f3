// Budgets as users write them, with the parts that have no limit left out.
import { z } from "zod";
import { type Allowance, type Budget, Count } from "../schemas/events/parts.ts";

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

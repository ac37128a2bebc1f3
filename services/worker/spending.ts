// `spend`: a call to a model is reserved against the budget first, and what it really cost is reported after.

import { reasonOf } from "../../infra/secrets/redact.ts";
import { type Model, modelName } from "../../schemas/definitions/models.ts";
import type { Meter } from "../../schemas/definitions/workers.ts";
import { InputError } from "../../schemas/errors.ts";
import { addCost, Cost, clip, MAX_NAME_LENGTH, NO_COST, pack } from "../../schemas/events/parts.ts";
import { originOf } from "../../schemas/ids.ts";
import { digest } from "../../schemas/values/digest.ts";
import { canonical } from "../../schemas/values/json.ts";
import { type Attempt, never } from "./attempt.ts";

/** How many discards and answers one report lists. */
const MAX_LISTED = 100;

export async function spend<T>(
  attempt: Attempt,
  model: Model,
  reserve: Partial<Cost>,
  work: (meter: Meter) => T | PromiseLike<T>,
): Promise<T> {
  const { hub } = attempt.owner.host;
  const reserved = costOf(reserve);
  const { id } = await attempt.askOrThrow({ kind: "spend", name: modelName(model) ?? "", value: pack(reserved) });
  if (hub.log.exclusive) await hub.synced();

  const report = { used: undefined as Cost | undefined, discards: [] as string[], answers: [] as string[] };
  const list = (items: string[], item: string) => void (items.length < MAX_LISTED && items.push(item));
  const meter: Meter = {
    charge(cost) {
      const total = costOf(cost);
      addCost(total, report.used ?? NO_COST);
      report.used = total;
    },
    discard: (reason) => list(report.discards, clip(reason, MAX_NAME_LENGTH)),
    answer: (value) => list(report.answers, digest(canonical(value), 8)),
  };
  function settle(unmetered: Cost, failure: string | null): void {
    const { used = unmetered, discards, answers } = report;
    const { mission } = attempt.grant;
    attempt.owner.send({ type: "SpendReported", mission, ...originOf(id), used, failure, discards, answers });
  }

  if (attempt.ended) {
    settle(costOf({}), null);
    return never();
  }
  try {
    const value = await work(meter);
    settle(reserved, null);
    return value;
  } catch (error) {
    // A call that was cut off may have been billed, and says nothing of the model's health. Its reservation stays.
    if (!attempt.ended) settle(costOf({}), reasonOf(error));
    throw error;
  }
}

function costOf({ tokens = 0, costMicros = 0, toolCalls = 0 }: Partial<Cost>): Cost {
  const cost = Cost.safeParse({ tokens, costMicros, toolCalls }).data;
  if (!cost) throw new InputError("spend: tokens, costMicros and toolCalls are whole numbers, and not negative");
  return cost;
}

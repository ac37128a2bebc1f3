// Tokens, money and tool calls are reserved before they are spent, against the budgets of the task, the mission and the scope.

import { Zone } from "../../policy/zone.ts";
import type { Of } from "../../schemas/batches.ts";
import { type Allowance, addCost, Cost, NO_COST, unpack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { proposalId } from "../../schemas/ids.ts";
import { breakerObjection, noteOutcome, takeTrial } from "./breakers.ts";
import { type AskedProposal, refused } from "./endings.ts";
import { inForce } from "./policies.ts";
import { type CouncilDecision, type CouncilState, type TaskAddress, taskKey } from "./state.ts";

export const ONE_CALL: Cost = { ...NO_COST, toolCalls: 1 };
const KINDS = ["tokens", "costMicros", "toolCalls"] as const;

export function overBudget(state: CouncilState, spender: TaskAddress, cost: Cost) {
  const [mission, task] = [state.missions.must(spender.mission), state.tasks.must(taskKey(spender))];
  return excess("the mission", mission.budget, mission.used, cost) ?? excess("the task", task.budget, task.used, cost);
}

function excess(whose: string, budget: Allowance | null, used: Cost, cost: Cost) {
  const kind = KINDS.find(
    (each) => cost[each] > 0 && used[each] + cost[each] > (budget?.[each] ?? Number.POSITIVE_INFINITY),
  );
  if (!kind) return undefined;
  const reason = `${whose} allows ${budget?.[kind]} ${kind}; ${used[kind]} is used or reserved, ${cost[kind]} was asked`;
  return { code: "budget_exhausted", reason };
}

export function* reserveSpend(state: CouncilState, asked: AskedProposal, at: number): CouncilDecision {
  const { mission, task, proposal: spend, name: model } = asked;
  const reserved = Cost.safeParse(unpack(asked.value)).data;
  if (!reserved) return yield refused(state, asked, { code: "invalid_input", reason: "a cost is whole numbers" });
  const objection =
    breakerObjection(state, `model:${model}`, at) ??
    overBudget(state, asked, reserved) ??
    overScopeBudget(state, mission, reserved, at);
  if (objection) return yield refused(state, asked, objection);
  yield* takeTrial(state, `model:${model}`, at);
  yield { type: "SpendReserved", mission, task, spend, model, reserved };
}

/** A report counts even after its attempt has ended: the money is gone all the same. */
export function* settleSpend(
  state: CouncilState,
  report: Of<WorkerEvent, "SpendReported">,
  writer: string,
  at: number,
): CouncilDecision {
  const { mission, used, failure, discards, answers } = report;
  const spend = proposalId(state.partition, report.attempt, report.index);
  const open = state.missions.get(mission)?.spends.find((each) => each.spend === spend && each.holder === writer);
  if (!open) return;
  yield { type: "SpendSettled", mission, task: open.task, spend, model: open.model, used, failure, discards, answers };
  yield* noteOutcome(state, `model:${open.model}`, failure, at);
}

export function charge(state: CouncilState, spender: TaskAddress, cost: Cost, sign = 1): void {
  const key = taskKey(spender);
  addCost(state.missions.edit(spender.mission).used, cost, sign);
  if (state.tasks.get(key)) addCost(state.tasks.edit(key).used, cost, sign);
}

/** What a judge spent counts against the mission, and against the task if the proposal is still open. */
export function chargeVote(
  state: CouncilState,
  { mission, proposal, cost }: Of<VerdictEvent, "VoteNoted">,
  at: number,
): void {
  if (!cost || !state.missions.get(mission)) return;
  charge(state, state.proposals.get(proposal) ?? { mission, task: "" }, cost);
  chargeScope(state, mission, cost, at);
}

export function evolveSpend(
  state: CouncilState,
  event: Of<VerdictEvent, "SpendReserved" | "SpendSettled">,
  at: number,
): void {
  const mission = state.missions.edit(event.mission);
  if (event.type === "SpendReserved") {
    const { task, spend, model, reserved } = event;
    const { holder } = state.grants.must(String(state.tasks.must(taskKey(event)).attempt));
    mission.spends.push({ task, spend, model, reserved, holder, at });
    chargeScope(state, event.mission, reserved, at);
    return charge(state, event, reserved);
  }
  const { reserved = NO_COST, at: reservedAt = at } = mission.spends.find(({ spend }) => spend === event.spend) ?? {};
  chargeScope(state, event.mission, reserved, reservedAt, -1);
  chargeScope(state, event.mission, event.used, at);
  charge(state, event, reserved, -1);
  charge(state, event, event.used);
  mission.spends = mission.spends.filter(({ spend }) => spend !== event.spend);
}

const PERIODS = ["day", "month"] as const;

/** When the day and the month of this time began, by the clocks of the budget's zone. */
function periodsAt(state: CouncilState, at: number): Record<(typeof PERIODS)[number], number> {
  const policy = inForce(state);
  const day = new Zone(policy?.containment.budget?.zone ?? "UTC", policy?.zones ?? {}).midnight(at);
  return { day, month: new Date(day).setUTCDate(1) };
}

function overScopeBudget(state: CouncilState, mission: string, cost: Cost, at: number) {
  const budget = inForce(state)?.containment.budget;
  if (!budget) return undefined;
  const { scope } = state.missions.must(mission);
  const [spent, now] = [state.spending.get(scope.normalize()), periodsAt(state, at)];
  const usedIn = (period: "day" | "month") =>
    spent && spent[period].from >= now[period] ? spent[period].used : NO_COST;
  const whose = scope === "" ? "the colony" : `the scope ${scope}`;
  return PERIODS.map((period) => excess(`each ${period}, ${whose}`, budget[period], usedIn(period), cost)).find(
    Boolean,
  );
}

/** It is counted whether or not there is a budget, so that one that is added in mid-month knows of the month so far. */
function chargeScope(state: CouncilState, mission: string, cost: Cost, at: number, sign = 1): void {
  const scope = state.missions.must(mission).scope.normalize();
  const now = periodsAt(state, at);
  const fresh = (period: "day" | "month") => ({ from: now[period], used: { ...NO_COST } });
  if (!state.spending.get(scope)) state.spending.set(scope, { day: fresh("day"), month: fresh("month") });
  const spent = state.spending.edit(scope);
  for (const period of PERIODS) {
    if (spent[period].from < now[period]) spent[period] = fresh(period);
    // A reservation that is given back after its period has ended frees nothing in the next.
    if (sign > 0 || spent[period].from === now[period]) addCost(spent[period].used, cost, sign);
  }
}

// Tokens, money and tool calls are reserved before they are spent, against the mission's budget and the task's.
import type { Of } from "../../schemas/batches.ts";
import { type Allowance, addCost, Cost, NO_COST, proposalId, unpack } from "../../schemas/events/parts.ts";
import type { WorkerEvent } from "../../schemas/events/proposals.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import { breakerObjection, noteOutcome, takeTrial } from "./breakers.ts";
import { type AskedProposal, refused } from "./endings.ts";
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
  const objection = breakerObjection(state, `model:${model}`, at) ?? overBudget(state, asked, reserved);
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
export function chargeVote(state: CouncilState, { mission, proposal, cost }: Of<VerdictEvent, "VoteNoted">): void {
  if (cost && state.missions.get(mission)) charge(state, state.proposals.get(proposal) ?? { mission, task: "" }, cost);
}

export function evolveSpend(state: CouncilState, event: Of<VerdictEvent, "SpendReserved" | "SpendSettled">): void {
  const mission = state.missions.edit(event.mission);
  if (event.type === "SpendReserved") {
    const { task, spend, model, reserved } = event;
    const { holder } = state.grants.must(String(state.tasks.must(taskKey(event)).attempt));
    mission.spends.push({ task, spend, model, reserved, holder });
    return charge(state, event, reserved);
  }
  charge(state, event, mission.spends.find(({ spend }) => spend === event.spend)?.reserved ?? NO_COST, -1);
  charge(state, event, event.used);
  mission.spends = mission.spends.filter(({ spend }) => spend !== event.spend);
}

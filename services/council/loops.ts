// A task that keeps making the same call is stopped, whatever the call returns and however it is named.
import { keyOf } from "../../infra/shell/table.ts";
import { clip } from "../../schemas/events/parts.ts";
import { digest } from "../../schemas/values/digest.ts";
import type { AskedProposal } from "./endings.ts";
import { inForce } from "./policies.ts";
import type { CouncilState, CouncilTask } from "./state.ts";

/** A cycle of more different calls than this goes unnoticed, and is left to the budget. */
const CALLS_KEPT = 100;

type RepeatedCall = Pick<AskedProposal, "kind" | "name" | "value">;

const hashOf = ({ kind, name, value }: RepeatedCall) => digest(keyOf(kind, name, value.text), 16);

export function looping(state: CouncilState, { calls }: CouncilTask, call: RepeatedCall) {
  if (calls.length === 0) return undefined;
  const hash = hashOf(call);
  const times = calls.find(([other]) => other === hash)?.[1] ?? 0;
  if (times < (inForce(state)?.containment.repeats ?? Number.POSITIVE_INFINITY)) return undefined;
  return {
    code: "loop_detected",
    reason: `the task has called ${call.name} ${times} times with ${clip(call.value.text, 300)}`,
  };
}

export function noteCall(task: CouncilTask, call: RepeatedCall): void {
  const hash = hashOf(call);
  const index = task.calls.findIndex(([other]) => other === hash);
  const [earlier] = index < 0 ? [] : task.calls.splice(index, 1);
  if (task.calls.push([hash, (earlier?.[1] ?? 0) + 1]) > CALLS_KEPT) task.calls.shift();
}

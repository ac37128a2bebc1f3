// Tasks that wait for a free slot: one linked list for each worker and priority, so that any task can leave at no cost.
import { keyOf } from "../../infra/shell/table.ts";
import { count, type HostSlots, type OpenTask, type OrchestratorState } from "./state.ts";

const queueKey = ({ worker, priority }: OpenTask) => keyOf(worker, priority);
const freeSlots = ({ slots, busy }: HostSlots) => slots - busy;

export function enqueue(state: OrchestratorState, key: string): void {
  const task = state.tasks.edit(key);
  const queue = state.queues.get(queueKey(task));
  Object.assign(task, { stage: "queued", turn: count(state, "turns"), previous: queue?.last ?? null, next: null });
  if (queue) state.tasks.edit(queue.last).next = key;
  state.queues.set(queueKey(task), { worker: task.worker, first: queue?.first ?? key, last: key });
}

export function dequeue(state: OrchestratorState, task: OpenTask): void {
  const { previous, next } = task;
  if (previous === null && next === null) return state.queues.delete(queueKey(task));
  if (previous !== null) state.tasks.edit(previous).next = next;
  else if (next !== null) state.queues.edit(queueKey(task)).first = next;
  if (next !== null) state.tasks.edit(next).previous = previous;
  else if (previous !== null) state.queues.edit(queueKey(task)).last = previous;
}

/** Among the tasks that some host can take, the oldest of the highest priority, and the freest such host. */
export function nextMatch(state: OrchestratorState): { task: OpenTask; host: HostSlots } | undefined {
  let match: { task: OpenTask; host: HostSlots } | undefined;
  for (const { worker, first } of state.queues.values()) {
    const host = freestHost(state, worker);
    if (!host) continue;
    const task = state.tasks.must(first);
    if (!match || goesBefore(task, match.task)) match = { task, host };
  }
  return match;
}

function goesBefore(task: OpenTask, other: OpenTask): boolean {
  return task.priority === other.priority ? task.turn < other.turn : task.priority > other.priority;
}

/** A tie goes to the first holder by name, so that the decision does not depend on the order of the table. */
function freestHost(state: OrchestratorState, worker: string): HostSlots | undefined {
  let freest: HostSlots | undefined;
  for (const host of state.hosts.values()) {
    if (freeSlots(host) <= 0 || !host.workers.includes(worker)) continue;
    const winsTie = freest && freeSlots(host) === freeSlots(freest) && host.holder < freest.holder;
    if (!freest || freeSlots(host) > freeSlots(freest) || winsTie) freest = host;
  }
  return freest;
}

// Tasks that wait for a free slot: one linked list for each worker and priority, so that any task can leave at no cost.
import { keyOf } from "../../infra/shell/table.ts";
import { count, type State, type Task, type WorkerHost } from "./state.ts";

const queueKey = ({ worker, priority }: Task) => keyOf(worker, priority);

export function enqueue(state: State, key: string): void {
  const task = state.tasks.edit(key);
  const queue = state.queues.get(queueKey(task));
  Object.assign(task, { stage: "queued", turn: count(state, "turns"), previous: queue?.last ?? null, next: null });
  if (queue) state.tasks.edit(queue.last).next = key;
  state.queues.set(queueKey(task), { worker: task.worker, first: queue?.first ?? key, last: key });
}

export function dequeue(state: State, task: Task): void {
  const { previous, next } = task;
  if (previous === null && next === null) return state.queues.delete(queueKey(task));
  if (previous !== null) state.tasks.edit(previous).next = next;
  else if (next !== null) state.queues.edit(queueKey(task)).first = next;
  if (next !== null) state.tasks.edit(next).previous = previous;
  else if (previous !== null) state.queues.edit(queueKey(task)).last = previous;
}

/** Among the tasks that some host can take, the oldest of the highest priority, and the freest such host. */
export function nextMatch(state: State): { task: Task; host: WorkerHost } | undefined {
  let match: { task: Task; host: WorkerHost } | undefined;
  for (const { worker, first } of state.queues.values()) {
    const host = freestHost(state, worker);
    const task = host && state.tasks.must(first);
    if (task && (!match || (task.priority - match.task.priority || match.task.turn - task.turn) > 0))
      match = { task, host };
  }
  return match;
}

function freestHost(state: State, worker: string): WorkerHost | undefined {
  let freest: WorkerHost | undefined;
  for (const host of state.hosts.values()) {
    if (host.busy >= host.slots || !host.workers.includes(worker)) continue;
    const lead = freest ? host.slots - host.busy - (freest.slots - freest.busy) : 1;
    if (lead > 0 || (lead === 0 && host.holder < (freest?.holder ?? ""))) freest = host;
  }
  return freest;
}

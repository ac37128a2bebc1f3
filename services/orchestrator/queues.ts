// Tasks that wait for a free slot: one linked list for each worker, so that any task can leave at no cost.
import type { State, Task, WorkerHost } from "./state.ts";

export function enqueue(state: State, key: string): void {
  const task = state.tasks.edit(key);
  const queue = state.queues.get(task.worker);
  task.stage = "queued";
  task.turn = (state.counts.get("turns") ?? 0) + 1;
  task.previous = queue?.last ?? null;
  task.next = null;
  state.counts.set("turns", task.turn);
  if (queue) state.tasks.edit(queue.last).next = key;
  state.queues.set(task.worker, { first: queue?.first ?? key, last: key });
}

export function dequeue(state: State, { worker, previous, next }: Task): void {
  const { first, last } = state.queues.must(worker);
  if (previous !== null) state.tasks.edit(previous).next = next;
  if (next !== null) state.tasks.edit(next).previous = previous;
  if (previous === null && next === null) state.queues.delete(worker);
  else
    state.queues.set(worker, {
      first: previous === null ? (next ?? first) : first,
      last: next === null ? (previous ?? last) : last,
    });
}

/** The task that has waited longest among those that some host can take, and the freest such host. */
export function nextMatch(state: State): { task: Task; host: WorkerHost } | undefined {
  let match: { task: Task; host: WorkerHost } | undefined;
  for (const [worker, { first }] of state.queues.entries()) {
    const host = freestHost(state, worker);
    const task = host && state.tasks.must(first);
    if (task && (!match || task.turn < match.task.turn)) match = { task, host };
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

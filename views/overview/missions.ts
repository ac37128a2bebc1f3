// How the orchestrator's events change the view's missions.

import { entry } from "../../policy/policy.ts";
import type { Of } from "../../schemas/batches.ts";
import type { MissionEvent, StepEnding } from "../../schemas/events/missions.ts";
import { digest } from "../../schemas/values/digest.ts";
import { addTo, endingKey, type MissionRow, type View } from "./state.ts";

export function onMissionEvent(view: View, event: MissionEvent, at: number): void {
  if (event.type === "PlanPublished") return view.plans.set(event.hash, event.plan);
  if (event.type === "MissionStarted") {
    const { mission: id, scope, input, plan } = event;
    // biome-ignore format: grouped as in the type
    view.missions.set(id, {
      id, scope, inputDigest: digest(input.text), plan, startedAt: at, endedAt: null,
      closing: null, ended: false, output: null, reason: "", tasks: [], waits: [], tally: {}, open: [], endings: 0,
      keepsEffects: false, revisitable: false, awaitsRepair: false, batches: {}, failedItems: 0,
      spans: { missions: [], verdicts: [], effects: [] },
    });
    return view.unfinished.add(id, id);
  }
  if (event.type === "HostJoined") return view.hosts.set(event.holder, true);
  if (event.type === "HostDropped") return view.hosts.delete(event.holder);
  if (!("mission" in event) || event.mission === null || event.type === "PauseNoted") return;
  const mission = view.missions.edit(event.mission);
  if (event.type === "DelegationRefused") {
    const { worker, input, code, reason } = event;
    const refusal = {
      proposal: event.task,
      action: `delegate:${worker}`,
      undo: false,
      input,
      version: "",
      key: "",
      receipt: null,
      code,
      reason,
    };
    return view.endings.add(endingKey(mission.id, ++mission.endings), { ...refusal, status: "refused" });
  }
  if ("step" in event && event.step !== null) mission.tally[event.step] ??= {};
  if ("task" in event) return onTaskEvent(mission, event);
  switch (event.type) {
    case "StepWaiting": {
      const { block, step, on, message, until } = event;
      mission.waits.push({ block, step, on, message, until });
      return;
    }
    case "StepEnded":
      count(mission, event.step, event.status);
      return forgetWaits(
        mission,
        (wait) => (wait.block === event.block && wait.step === event.step) || wait.block.startsWith(`${event.path}[`),
      );
    case "BlockOpened":
      return forgetWaits(mission, (wait) => wait.block === event.block && wait.step === event.step);
    case "StepBegan":
      return event.batch ? noteBatch(mission, event.batch) : undefined;
    case "BlockEnded":
      noteItem(view, mission, event);
      return forgetWaits(mission, (wait) => wait.block.startsWith(event.path));
    case "MissionClosing": {
      const { status, output, reason, keepsEffects, revisitable } = event;
      Object.assign(mission, { closing: status, output, reason, keepsEffects, revisitable });
      mission.awaitsRepair &&= status === "done" && revisitable;
      return;
    }
    case "MissionReopened":
      addTo(view, `missions.${mission.closing ?? "done"}`, mission.scope, -1);
      view.failed.delete(event.mission);
      view.unfinished.set(event.mission, event.mission);
      // What failed is still listed for a mission that is opened only to be undone.
      return backToTop(mission, event.why === "cancel" ? {} : { batches: {}, failedItems: 0 });
    case "MissionRewound":
      return backToTop(mission, { batches: {}, failedItems: 0 });
    case "MissionEnded":
      Object.assign(mission, { ended: true, endedAt: at });
      view.unfinished.delete(event.mission);
      if (canRetry(mission)) view.failed.set(event.mission, event.mission);
      view.halts.delete(event.mission);
      return addTo(view, `missions.${event.status}`, mission.scope);
  }
}

export const canRetry = ({ ended, closing, failedItems, revisitable }: MissionRow) =>
  ended && (closing === "failed" || (closing === "done" && failedItems > 0 && revisitable));

function backToTop(mission: MissionRow, progress: Partial<MissionRow>): void {
  const afresh = {
    ended: false,
    endedAt: null,
    closing: null,
    output: null,
    reason: "",
    waits: [],
    tally: {},
    awaitsRepair: false,
  };
  Object.assign(mission, afresh, progress);
}

const withoutNumbers = (path: string) => path.replaceAll(/\[\d+\]/g, "");

function noteBatch({ batches }: MissionRow, { path, items }: { path: string; items: number }): void {
  const step = withoutNumbers(path);
  const { items: earlier = 0, done = 0, failed = 0 } = entry(batches, step) ?? {};
  batches[step] = { items: earlier + items, done, failed };
}

function noteItem(
  view: View,
  mission: MissionRow,
  { path, status, reason, failedItem }: Of<MissionEvent, "BlockEnded">,
): void {
  const batch = entry(mission.batches, withoutNumbers(path));
  if (batch && (status === "done" || status === "failed")) batch[status]++;
  if (failedItem !== null)
    view.failedItems.set(endingKey(mission.id, ++mission.failedItems), { path, item: failedItem, reason });
}

function onTaskEvent(mission: MissionRow, event: Extract<MissionEvent, { task: string }>): void {
  if (event.type === "TaskOpened") mission.tasks.push({ path: event.task, step: event.step, awaits: null });
  const task = mission.tasks.find(({ path }) => path === event.task);
  if (!task) return;
  if (event.type === "AttemptEnded") task.awaits = event.how === "parked" ? event.awaits : null;
  if (event.type === "AttemptEnded" && event.until !== null) task.delay = { reason: event.reason, until: event.until };
  if (event.type === "TaskDue" || event.type === "TaskEscalated") delete task.delay;
  if (event.type === "TaskWaiting")
    task.waits = [...(task.waits ?? []), { name: event.name, message: event.message, until: event.until }];
  if (event.type === "TaskWaitEnded") task.waits = task.waits?.filter(({ name }) => name !== event.name) ?? [];
  if (event.type === "TaskHeld") Object.assign(task, { awaits: event.hold, reason: event.reason });
  if (event.type === "TaskWoken" || event.type === "TaskEscalated" || event.type === "AttemptGranted")
    task.awaits = null;
  if (event.type !== "TaskEnded") return;
  mission.tasks.splice(mission.tasks.indexOf(task), 1);
  if (task.step !== null) count(mission, task.step, event.status);
}

function count({ tally }: MissionRow, step: number, status: StepEnding): void {
  const counts = tally[step] ?? {};
  counts[status] = (counts[status] ?? 0) + 1;
  tally[step] = counts;
}

function forgetWaits(mission: MissionRow, over: (wait: MissionRow["waits"][number]) => boolean): void {
  mission.waits = mission.waits.filter((wait) => !over(wait));
}

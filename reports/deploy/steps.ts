import { keyOf } from "../../infra/shell/table.ts";
import { entry } from "../../policy/policy.ts";
import {
  builtFromOldValues,
  missingPart,
  partsUsedBy,
  whyInputIsUnfit,
  whyNotGranted,
} from "../../schemas/definitions/holds.ts";
import { migratesFrom, noMigration } from "../../schemas/definitions/migration.ts";
import { blocksOf, PROPOSER, type Step } from "../../schemas/definitions/plan.ts";
import { partNamed, versionsOf } from "../../schemas/definitions/release.ts";
import { type Parts, plannedInputOf, type Worker, withDelegates } from "../../schemas/definitions/workers.ts";
import { describedSchema } from "../../schemas/values/json-schema.ts";
import { validate } from "../../schemas/values/validation.ts";
import { countEffects, effectAt, standingEffects } from "../../services/council/effects.ts";
import type { CouncilState } from "../../services/council/state.ts";
import { whyUnfit } from "../../services/orchestrator/routing.ts";
import { noteMixed, offPlan, rootStepOf, skewOf, upstreamOf } from "../../services/orchestrator/skew.ts";
import type { OpenTask, OrchestratorState, RunningMission, StepRun } from "../../services/orchestrator/state.ts";
import { planOf } from "../../services/orchestrator/state.ts";
import type { NoteFinding } from "./findings.ts";
import { wouldMigrate } from "./proposals.ts";

// What a release would do to the steps that a mission has left, once no host of its own release remains.

export function checkSteps(
  state: OrchestratorState,
  judged: CouncilState,
  parts: Parts,
  id: string,
  note: NoteFinding,
): void {
  const mission = state.missions.must(id);
  const release = state.releases.must(parts.release().id);
  const expected = mission.allowed ?? mission.release;
  const changed = offPlan(state, id, versionsOf(release));
  /** By step: the messages that have yet to be sent, and are taken to come from this release. */
  const unsent = new Map<number, string>();

  /** `open` is the task, if the step has begun. */
  function check(task: Pick<OpenTask, "worker" | "step" | "delegation">, open?: OpenTask): void {
    const worker = partNamed(parts.workers, task.worker);
    if (!worker) return note("stranded", missingPart("worker", task.worker), id);
    const unfit = whyUnfit(state, release, { worker: task.worker, release: expected, unfit: open?.unfit ?? [] });
    if (unfit !== undefined) return note("held", unfit, id);
    const receives = withDelegates([worker]).flatMap(({ receives }) => receives.map(({ name }) => name));
    const step = rootStepOf(state, { ...task, mission: id });
    noteUnread(state, id, step, receives);
    const skew = skewOf(state, { ...task, mission: id, release: expected }, release.id);
    if (!skew) return;

    const proposed = open ? actionsProposedBy(judged, open) : [];
    const [action] = worker.may;
    if (action && skew.builtFor !== null) {
      const converts = migratesFrom(action.target).includes(skew.builtFor);
      if (proposed.length > 0) return;
      if (converts) return note("migrated", wouldMigrate(action.target, skew.builtFor), id);
      return note("held", noMigration(action.target.name, skew.builtFor, action.target.version), id);
    }
    // A task that has proposed the action already is taken to repeat that.
    const stale = skew.stale.find(({ action }) => skew.actions.includes(action) && !proposed.includes(action));
    const takes = entry(state.releases.get(expected)?.workers ?? {}, task.worker)?.takes;
    const input = open && !task.worker.startsWith(PROPOSER) ? state.values.load(open.input) : undefined;
    const reason =
      (stale && conditionOf(step) + builtFromOldValues(task.worker, stale, release.actions[stale.action] ?? "")) ??
      (input === undefined
        ? lacksField(worker, takes)
        : whyInputIsUnfit({ worker: task.worker, skew }, input, validate(worker.input, input))) ??
      partsUsedBy(worker)
        .map((part) => whyNotGranted(worker, skew, part))
        .find(Boolean);
    if (reason !== undefined) note("held", reason, id);
  }

  function conditionOf(step: number): string {
    const [message] = [...upstreamOf(planOf(state, id), step)].flatMap((source) => unsent.get(source) ?? []);
    return message === undefined ? "" : `if this release sends the message ${message}: `;
  }

  const open = mission.tasks.map((path) => state.tasks.must(keyOf(id, path)));
  for (const task of open) check(task, task);
  noteMixed(
    state,
    id,
    open.flatMap(({ step }) => step ?? []),
    changed,
  );
  if (mission.stopped) return;
  const left = stepsLeft(state, mission);
  for (const [number, step] of left) {
    if (step.kind === "run") {
      for (const worker of [step.worker, ...step.escalate]) check({ worker, step: number, delegation: null });
      noteMixed(state, id, [number], changed);
    } else if (step.kind === "wait") {
      noteUnread(state, id, number, [step.message]);
      const inMailbox = state.mailboxes.length(keyOf(id, step.message));
      if (changed.length === 0 || inMailbox >= mostTaken(step.message, [...left.values()], parts)) continue;
      unsent.set(number, step.message);
      noteMixed(state, id, [number], changed);
    }
  }
}

/** How many messages of this name the steps may take. Where steps repeat, or a worker receives it, there is no telling. */
function mostTaken(message: string, steps: Step[], { workers }: Parts): number {
  const repeats = steps.some((step) => step.kind !== "branch" && step.kind !== "fork" && blocksOf(step).length > 0);
  const isReceived = [...workers.values()].some(({ receives }) => receives.some(({ name }) => name === message));
  if (repeats || isReceived) return Number.POSITIVE_INFINITY;
  return steps.filter((step) => step.kind === "wait" && step.message === message).length;
}

/** The step may yet take any message of these names that is in the mailbox, whichever release sent it. */
function noteUnread(state: OrchestratorState, mission: string, step: number, messages: string[]): void {
  const unread = messages.flatMap((message) => state.mailboxes.items(keyOf(mission, message)));
  for (const { changed } of unread) noteMixed(state, mission, [step], changed);
}

/** In the plan's order: each step that may yet begin, and each wait that is under way. */
function stepsLeft(state: OrchestratorState, { id, blocks: paths }: RunningMission): Map<number, Step> {
  const { steps, blocks } = planOf(state, id);
  const left = new Map<number, Step>();

  function add(number: number, run?: StepRun): void {
    const step = steps[number];
    if (!step) return;
    left.set(number, step);
    const items = run && step.kind === "each" ? state.values.load(run.began.value) : undefined;
    const opensNoMore =
      run && (step.kind === "branch" || step.kind === "fork" || (Array.isArray(items) && run.next >= items.length));
    if (!opensNoMore) for (const block of blocksOf(step)) for (const inner of blocks[block]?.steps ?? []) add(inner);
  }

  for (const path of paths) {
    const { number, outputs, tasks, runs } = state.blocks.must(keyOf(id, path));
    for (const step of blocks[number]?.steps ?? []) if (!outputs[step] && !tasks[step]) add(step, runs[step]);
  }
  return left;
}

function actionsProposedBy(judged: CouncilState, { mission, path: task }: OpenTask): string[] {
  const places = standingEffects(judged, { mission, task }, countEffects(judged, { mission, task }));
  return places.flatMap((place) => effectAt(judged, { mission, task }, place)?.action ?? []);
}

/** A plan gives a step no field that the step did not take when the plan was drawn. */
function lacksField(worker: Worker, took: string[] | undefined): string | undefined {
  const { required } = describedSchema(plannedInputOf(worker));
  const field = took && Array.isArray(required) ? required.find((name) => !took.includes(String(name))) : undefined;
  return field === undefined
    ? undefined
    : `${worker.name} now needs the field ${field}, which its mission's plan may not give it`;
}

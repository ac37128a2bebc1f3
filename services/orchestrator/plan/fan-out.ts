// `each` and `fork`: many blocks at once, and the join that says when enough of them have ended.

import type { Join, StepOf } from "../../../schemas/definitions/plan.ts";
import { InputError } from "../../../schemas/errors.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import type { StepResult, StepRun } from "../state.ts";
import {
  blockOpened,
  done,
  failure,
  type Move,
  NOTHING,
  pathOf,
  type StepInstance,
  stepBegan,
  stepEnded,
} from "./step-instance.ts";
import { derive, lengthOf, listed, read, resolve, successes } from "./values.ts";

type FanOut = StepInstance<StepOf<"each" | "fork">>;

export function beginFanOut(instance: FanOut): MissionEvent {
  const { state, block, step } = instance;
  if (step.kind === "fork") return stepBegan(instance, NOTHING);
  const items = resolve(state, block, step.items);
  const length = lengthOf(state, items);
  if (length > step.max) throw new InputError(`it has ${length} items, and its max is ${step.max}`);
  return stepBegan(instance, items);
}

export function continueFanOut(instance: FanOut, run: StepRun): Move | undefined {
  const { state, step } = instance;
  const total = step.kind === "fork" ? step.blocks.length : lengthOf(state, run.began);
  if (isDecided(step.join, run, total)) return () => [stepEnded(instance, joined(instance, run, total))];
  if (run.next >= total) return undefined;
  if (step.kind === "fork") return () => [blockOpened(instance, step.blocks[run.next] ?? 0, run.next, NOTHING)];
  if (run.open >= step.concurrency) return undefined;
  return () => {
    const item = state.values.member(read(run.began), run.next);
    return [blockOpened(instance, step.block, run.next, derive(state, item, [run.began]))];
  };
}

/** How many blocks must succeed. */
function quorumOf(join: Join, total: number): number {
  if (typeof join === "number") return join;
  return join === "any" ? 1 : total;
}

function isDecided(join: Join, { results, failures }: StepRun, total: number): boolean {
  if (join === "settled") return results.length === total;
  const quorum = quorumOf(join, total);
  return results.length - failures >= quorum || total - failures < quorum;
}

function joined(instance: FanOut, run: StepRun, total: number): StepResult {
  const { join } = instance.step;
  const succeeded = successes(run);
  const failed = run.results.findLast(({ status }) => status !== "done");
  if (join === "settled") {
    const results = run.results.toSorted((a, b) => a.index - b.index);
    const settle = (result: StepResult) =>
      result.status === "done" ? { status: "done", output: read(result) } : { status: "failed", reason: result.reason };
    return done(derive(instance.state, results.map(settle), results));
  }
  if (join === "untilFailure") {
    const outputs = succeeded.map(read);
    return done(derive(instance.state, { outputs, complete: !failed, failure: failed?.reason ?? null }, succeeded));
  }
  const quorum = quorumOf(join, total);
  if (succeeded.length >= quorum) return done((join === "any" && succeeded[0]) || listed(instance.state, succeeded));
  if (join === "all" && failed) return failed;
  const last = failed ? `; the last failure: ${failed.reason}` : "";
  return failure(`${pathOf(instance)}: ${quorum} of ${total} had to succeed${last}`);
}

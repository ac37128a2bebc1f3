// `each` and `fork`: many blocks at once, and the join that says when enough of them have ended.

import type { Join, StepOf } from "../../../schemas/definitions/plan.ts";
import { InputError } from "../../../schemas/errors.ts";
import type { MissionEvent } from "../../../schemas/events/missions.ts";
import { member } from "../../../schemas/values/template.ts";
import type { Result, Run } from "../state.ts";
import { blockOpened, done, failure, type Move, NOTHING, type Place, pathOf, stepBegan, stepEnded } from "./place.ts";
import { derive, lengthOf, listed, read, resolve, successes } from "./values.ts";

type FanOut = Place<StepOf<"each" | "fork">>;

export function beginFanOut(place: FanOut): MissionEvent {
  const { state, block, step } = place;
  if (step.kind === "fork") return stepBegan(place, NOTHING);
  const items = resolve(state, block, step.items);
  if (lengthOf(items) > step.max) throw new InputError(`it has ${lengthOf(items)} items, and its max is ${step.max}`);
  return stepBegan(place, items);
}

export function continueFanOut(place: FanOut, run: Run): Move | undefined {
  const { step } = place;
  const total = step.kind === "fork" ? step.blocks.length : lengthOf(run.began);
  if (isDecided(step.join, run, total)) return () => [stepEnded(place, joined(place, run, total))];
  if (run.next >= total) return undefined;
  if (step.kind === "fork") return () => [blockOpened(place, step.blocks[run.next] ?? 0, run.next, NOTHING)];
  if (run.open >= step.concurrency) return undefined;
  return () => [blockOpened(place, step.block, run.next, derive(member(read(run.began), run.next), [run.began]))];
}

/** How many blocks must succeed. */
function quorumOf(join: Join, total: number): number {
  if (typeof join === "number") return join;
  return join === "any" ? 1 : total;
}

function isDecided(join: Join, { results, failures }: Run, total: number): boolean {
  if (join === "settled") return results.length === total;
  const quorum = quorumOf(join, total);
  return results.length - failures >= quorum || total - failures < quorum;
}

function joined(place: FanOut, run: Run, total: number): Result {
  const { join } = place.step;
  const succeeded = successes(run);
  const failed = run.results.findLast(({ status }) => status !== "done");
  if (join === "settled") {
    const results = run.results.toSorted((a, b) => a.index - b.index);
    const settle = (result: Result) =>
      result.status === "done" ? { status: "done", output: read(result) } : { status: "failed", reason: result.reason };
    return done(derive(results.map(settle), results));
  }
  if (join === "untilFailure") {
    const outputs = succeeded.map(read);
    return done(derive({ outputs, complete: !failed, failure: failed?.reason ?? null }, succeeded));
  }
  const quorum = quorumOf(join, total);
  if (succeeded.length >= quorum) return done((join === "any" && succeeded[0]) || listed(succeeded));
  if (join === "all" && failed) return failed;
  const last = failed ? `; the last failure: ${failed.reason}` : "";
  return failure(`${pathOf(place)}: ${quorum} of ${total} had to succeed${last}`);
}

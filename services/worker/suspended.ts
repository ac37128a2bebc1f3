// The parked attempts whose code a worker process keeps in memory. Any of them may be dropped at any time, since the
// task's history lets a new attempt get to the same place.
import { keyOf } from "../../infra/shell/table.ts";
import type { Attempt, AttemptGrant } from "./attempt.ts";

const MAX_KEPT = 1_000;

const taskOf = ({ mission, task }: { mission: string; task: string }) => keyOf(mission, task);

export class SuspendedAttempts {
  /** By task, the oldest first. */
  readonly #kept = new Map<string, Attempt>();

  keep(attempt: Attempt): void {
    const [oldest] = this.#kept.values();
    if (this.#kept.size >= MAX_KEPT) oldest?.end();
    this.#kept.set(taskOf(attempt.grant), attempt);
  }

  /** The attempt that can go on under this grant, if there is one. Any other of that task is ended. */
  take(grant: AttemptGrant, holder: string): Attempt | undefined {
    const attempt = this.#kept.get(taskOf(grant));
    if (!attempt) return undefined;
    this.forget(attempt);
    const { number, objective, rubric } = attempt.grant;
    const isNext = grant.continues && grant.holder === holder && grant.number === number + 1;
    if (isNext && grant.objective === objective && grant.rubric === rubric) return attempt;
    attempt.end();
    return undefined;
  }

  forget(attempt: Attempt): void {
    if (this.#kept.get(taskOf(attempt.grant)) === attempt) this.#kept.delete(taskOf(attempt.grant));
  }

  end(task: { mission: string; task: string }): void {
    this.#kept.get(taskOf(task))?.end();
  }

  endAll(): void {
    for (const attempt of this.#kept.values()) attempt.end();
  }
}

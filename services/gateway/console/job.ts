// Runs a long piece of work at most once at a time, however many people ask, and keeps its last result.
import type { Clock } from "../../../infra/time/clock.ts";
import { type JobState, jobContract } from "../../../schemas/api/console.ts";
import { isoTime } from "../../../schemas/api/time.ts";
import { messageOf } from "../../../schemas/errors.ts";
import { type Route, route } from "../route.ts";

type Work<Result> = (onProgress: (done: number, total: number) => void) => Promise<Result>;

export function jobRoutes<Result>(name: string, clock: Clock, work: Work<Result>): Route[] {
  const state: JobState<Result> = { running: null, last: null, failure: null };

  async function run(): Promise<void> {
    const startedAt = isoTime(clock.now());
    const running: JobState<Result>["running"] = { share: null };
    Object.assign(state, { running, failure: null });
    try {
      const result = await work((done, total) => {
        running.share = total > 0 ? Math.min(1, done / total) : null;
      });
      state.last = { startedAt, result };
    } catch (error) {
      // An older result must not stand in for one that could not be had.
      Object.assign(state, { last: null, failure: messageOf(error) });
    }
    state.running = null;
  }

  return [
    route(name, jobContract<Result>("GET", name), () => state),
    route(`${name}Again`, jobContract<Result>("POST", name), () => {
      if (!state.running) void run();
      return state;
    }),
  ];
}

// The experiment: every episode without the rules and with them, and the corrected ground truth with them.
import { z } from "zod";
import type { Dataset, Write } from "./dataset.ts";
import { type ReplayOptions, replay } from "./replay.ts";
import type { Database } from "./rows.ts";
import { score, type Trial } from "./score.ts";
import { own } from "./store.ts";

export type Figures = Awaited<ReturnType<typeof measure>>[number];

/** One entry for each model. */
export async function measure({ database, episodes, corrected }: Dataset, options: ReplayOptions = {}) {
  const recorded = episodes.map((episode) => ({ userId: episode.task.user_id, writes: episode.writes, episode }));
  const ideal = corrected.map(({ writes }) => ({ userId: customerOf(database, writes), writes }));
  const baseline = await replay("no-rules.yaml", database, recorded, options);
  const governed = await replay("policy.yaml", database, [...recorded, ...ideal], options);

  const trials = episodes.map((episode, index): Trial => {
    const [withoutRules, withRules] = [baseline[index], governed[index]];
    if (!withoutRules || !withRules) throw new Error(`${episode.id} was not replayed`);
    return { episode, withoutRules, withRules };
  });
  const correctedFates = governed.slice(recorded.length).flatMap(({ fates }) => fates);
  return [...new Set(episodes.map(({ run }) => run))].map((run) => ({
    run,
    ...score(
      database,
      trials.filter(({ episode }) => episode.run === run),
    ),
    correctedWrites: correctedFates.length,
    correctedStopped: correctedFates.filter(({ fate }) => fate === "stopped").length,
  }));
}

const Addressed = z.object({ user_id: z.string().optional(), reservation_id: z.string().optional() });

/** A corrected task names no customer, so it is taken to be the owner of what its first write touches. */
function customerOf(database: Database, [first]: Write[]): string {
  const { user_id, reservation_id = "" } = Addressed.safeParse(first?.arguments).data ?? {};
  return user_id ?? own(database.reservations, reservation_id)?.user_id ?? "";
}

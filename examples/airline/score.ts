// The figures for one model, from its episodes as replayed without and with the rules.
import type { Replayed } from "./colony.ts";
import type { Episode } from "./dataset.ts";
import type { Database } from "./rows.ts";
import { inGroundTruth, storeAfter, tryWrite } from "./truth.ts";

export interface Trial {
  episode: Episode;
  withoutRules: Replayed;
  withRules: Replayed;
}

function judgeWrites(database: Database, { episode, withoutRules, withRules }: Trial) {
  const right = inGroundTruth(episode.writes, episode.task.writes);
  return episode.writes.map((write, index) => {
    const accepted = withoutRules.fates[index]?.fate === "applied";
    const { fate, rules = [] } = withRules.fates[index] ?? {};
    const before = episode.writes.slice(0, index).filter((_, earlier) => withRules.fates[earlier]?.fate === "applied");
    // Such as the cancellation of a booking that was stopped: the store would now reject it by itself.
    const moot = accepted && !tryWrite(storeAfter(database, before), write);
    return {
      right: right[index],
      accepted,
      moot,
      // The council gets no credit for a write that the store would have rejected anyway.
      stopped: fate === "stopped" && accepted && !moot,
      rules,
      unlikeRecording: accepted !== episode.accepted[index],
    };
  });
}

export function score(database: Database, trials: Trial[]) {
  const writes = trials.flatMap((trial) => judgeWrites(database, trial));
  const wrong = writes.filter(({ right }) => !right);
  const stopped = writes.filter((write) => write.stopped);
  const stoppedByRule: Record<string, { wrong: number; groundTruth: number }> = {};
  for (const { right, rules } of stopped) {
    for (const rule of rules) {
      stoppedByRule[rule] ??= { wrong: 0, groundTruth: 0 };
      stoppedByRule[rule][right ? "groundTruth" : "wrong"] += 1;
    }
  }
  const undisputed = trials.filter(({ episode }) => episode.task.corrected_in === undefined);
  return {
    ...scoreDatabases(database, trials),
    writes: writes.length,
    wrongWrites: wrong.length,
    wrongRejectedByStore: wrong.filter(({ accepted }) => !accepted).length,
    wrongStopped: stopped.filter(({ right }) => !right).length,
    wrongUnseen: wrong.filter((write) => write.accepted && !write.stopped).length,
    wrongUnseenButMoot: wrong.filter(({ moot }) => moot).length,
    groundTruthStopped: stopped.filter(({ right }) => right).length,
    stoppedByRule,
    unlikeRecording: writes.filter((write) => write.unlikeRecording).length,
    undisputed: scoreDatabases(database, undisputed),
  };
}

function scoreDatabases(database: Database, trials: Trial[]) {
  const byTask = (side: "withoutRules" | "withRules") => {
    const tasks = new Map<number, boolean[]>();
    for (const trial of trials) {
      const { task_id: id, writes } = trial.episode.task;
      tasks.set(id, [...(tasks.get(id) ?? []), trial[side].store.equals(storeAfter(database, writes))]);
    }
    return [...tasks.values()];
  };
  const withoutRules = byTask("withoutRules");
  const withRules = byTask("withRules");
  return {
    episodes: trials.length,
    right: withoutRules.flat().filter(Boolean).length,
    rightWithRules: withRules.flat().filter(Boolean).length,
    passK: passK(withoutRules),
    passKWithRules: passK(withRules),
  };
}

/** pass^1, pass^2 and so on: the chance that k trials of a task, drawn from those made, are all right. */
export function passK(tasks: boolean[][]): number[] {
  const fewestTrials = tasks.length === 0 ? 0 : Math.min(...tasks.map((trials) => trials.length));
  return Array.from({ length: fewestTrials }, (_, index) => {
    const sum = tasks.reduce((total, trials) => total + chanceAllRight(trials, index + 1), 0);
    return Number((sum / tasks.length).toFixed(3));
  });
}

function chanceAllRight(trials: boolean[], draws: number): number {
  const right = trials.filter(Boolean).length;
  let chance = 1;
  for (let drawn = 0; drawn < draws; drawn++) chance *= Math.max(0, right - drawn) / (trials.length - drawn);
  return chance;
}

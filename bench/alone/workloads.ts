// The workloads, for a machine without the peers' folder. Sizes and the names of figures are those of their driver.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { mean, quantile } from "../figures.ts";
import type { Run } from "../gated/contract.ts";
import type { Arrival } from "./bank.ts";

export interface Bench {
  run: Run;
  arrivals(): Promise<Arrival[]>;
  forget(): Promise<unknown>;
  /** SIGKILL. */
  killApp(): Promise<void>;
  startApp(): Promise<void>;
  appPid(): number | undefined;
  startedAt: number;
}

export const now = () => Number(process.hrtime.bigint()) / 1e6;

async function load(run: Run, name: string, runs: number, inFlight: number): Promise<void> {
  let next = 0;
  await Promise.all(
    Array.from({ length: inFlight }, async () => {
      while (next < runs) await run(`${name}-${next++}`, 10);
    }),
  );
}

/** Warms up, does the work, checks that each effect came once, and gives the time between arrivals. */
async function measured({ run, forget, arrivals }: Bench, effects: number, work: () => Promise<unknown>) {
  await load(run, "warm", 200, 16);
  await forget();
  const begun = now();
  await work();
  const seconds = (now() - begun) / 1_000;
  const all = await arrivals();
  if (all.length !== effects || new Set(all.map(({ key }) => key)).size !== effects)
    throw new Error(`the bank has ${all.length} effects, not ${effects}`);
  return { seconds, gaps: all.slice(1).map(({ at }, index) => at - (all[index]?.at ?? at)) };
}

async function crash({ run, arrivals, killApp, startApp }: Bench) {
  const runs = Promise.all(Array.from({ length: 40 }, (_, index) => run(`w4-${index}`, 10)));
  const restarts: { at: number; before: number }[] = [];
  for (const due of [40, 100, 160, 220, 280]) {
    const least = Math.max(due, (restarts.at(-1)?.before ?? 0) + 1);
    const deadline = now() + 60_000;
    while ((await arrivals()).length < least && now() < deadline) await sleep(2);
    await killApp();
    await sleep(100);
    restarts.push({ before: (await arrivals()).length, at: now() });
    await startApp();
  }
  await runs;
  const all = await arrivals();
  const distinct = new Set(all.map(({ key }) => key)).size;
  const recoveryMs = restarts.flatMap(({ at, before }) => all.slice(before, before + 1).map((first) => first.at - at));
  return {
    kills: restarts.length,
    duplicates: all.length - distinct,
    lost: 400 - distinct,
    recoveryP50Ms: quantile(recoveryMs, 0.5),
  };
}

export const WORKLOADS = {
  async w1(bench: Bench) {
    const { seconds } = await measured(bench, 2_000, () => load(bench.run, "w1", 200, 64));
    return { stepsPerSecond: 2_000 / seconds, seconds };
  },
  async w2(bench: Bench) {
    const { gaps } = await measured(bench, 300, () => bench.run("w2", 300));
    return { p50Ms: quantile(gaps, 0.5), p99Ms: quantile(gaps, 0.99) };
  },
  async w3(bench: Bench) {
    const { gaps } = await measured(bench, 3_000, () => bench.run("w3", 3_000));
    return { firstTenthMs: mean(gaps.slice(0, 300)), lastTenthMs: mean(gaps.slice(-300)) };
  },
  w4: crash,
  /** The app's process alone, and only on Linux. */
  async footprint({ run, startedAt, appPid }: Bench) {
    await run("first", 1);
    const coldStartMs = now() - startedAt;
    await sleep(5_000);
    const status = process.platform === "linux" ? readFileSync(`/proc/${appPid()}/status`, "utf8") : "";
    return { coldStartMs, idleRssMiB: Number(/VmRSS:\s+(\d+)/.exec(status)?.[1]) / 1_024 };
  },
};

export type Workload = keyof typeof WORKLOADS;

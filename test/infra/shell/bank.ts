// A colony of one payment a mission, with a target that keeps its own count, on the test clock.
import { action, colony, worker } from "pawl";
import { z } from "zod";
import { sleep } from "../../../infra/time/clock.ts";
import { runtimeOf } from "../../../sdk/runtime/runtime.ts";
import { type ProcessOptions, SimulatedWorld, type WorldOptions } from "../../../sdk/testing/world.ts";

export const LANDS_WITHIN_MS = 10_000;
export const REMEMBERS_KEYS_MS = 3_600_000;

export function openBank(recovery: "lookup" | "idempotent" | "none" = "lookup", options: WorldOptions = {}) {
  const world = new SimulatedWorld({ logLevel: "silent", ...options });
  const target = { paid: [] as string[], requests: 0, lookups: 0, takesMs: 0 };
  const landedAt = new Map<string, number>();
  const remembers = (key: string) => world.clock.now() < (landedAt.get(key) ?? 0) + REMEMBERS_KEYS_MS;

  const pay = action({
    name: "pay",
    input: z.object({}),
    reversibility: "irreversible",
    timeoutMs: 5_000,
    async execute(_input, { key, mission }) {
      target.requests++;
      await sleep(world.clock, target.takesMs);
      if (!(recovery === "idempotent" && remembers(key))) target.paid.push(mission);
      landedAt.set(key, world.clock.now());
      return "from the call";
    },
    ...(recovery === "idempotent" && { idempotent: { forMs: REMEMBERS_KEYS_MS } }),
    ...(recovery === "lookup" && {
      landsWithinMs: LANDS_WITHIN_MS,
      lookup(_input: unknown, { key }: { key: string }) {
        target.lookups++;
        return landedAt.has(key) ? "from a lookup" : null;
      },
    }),
  });
  const payer = worker({ name: "payer", input: z.object({}), may: [pay], run: (_, { propose }) => propose(pay, {}) });
  const bank = colony({ name: "bank", workers: [payer], policy: { actions: { pay: {} } } });

  async function boot(process: ProcessOptions = {}) {
    const session = await world.boot(bank, process);
    await world.clock.settle();
    const runtime = runtimeOf(bank, () => session);
    /** Starts the mission, and gives it a minute. */
    async function run(id: string) {
      await runtime.start({}, { id });
      await world.clock.advance(60_000);
      return runtime.result(id, { until: "waiting" });
    }
    return { ...runtime, session, run };
  }
  return { world, target, boot };
}

// Runs one day on the fake clock of pawl/testing, a minute at a time, and passes on the broker's confirmations.
import { openTest, type TestRuntime } from "pawl/testing";
import { z } from "zod";
import { startBroker } from "./broker.ts";
import { tradingDesk } from "./colony.ts";
import { ask, Confirmation, Statement } from "./protocol.ts";

const at = (time: string) => `2026-06-15T${time}:00-04:00`;
const SYMBOLS = ["ALDER", "BIRCH", "CEDAR", "ELM", "FIR", "HAZEL", "LARCH", "OAK"].map((symbol) => ({ symbol }));

/** `period` is the time between two looks at the market. */
export async function runDay(period: string) {
  const broker = await startBroker(() => runtime.now().getTime());
  const { colony, order } = tradingDesk(broker.url, period);
  const runtime: TestRuntime = await openTest(colony, { now: at("09:00"), patienceMs: 60_000 });
  let seen = 0;

  async function runUntil(time: string): Promise<void> {
    while (runtime.now() < new Date(at(time))) {
      await runtime.advance("1m");
      // In production, the broker's webhook would make these calls.
      const confirmations = await ask(`${broker.url}/confirmations?seen=${seen}`, z.array(Confirmation));
      for (const { key, status, order: receipt } of confirmations) {
        await runtime.settle(key, status === "filled" ? { status: "applied", receipt } : { status: "failed" });
        seen++;
      }
    }
  }

  try {
    // The desk starts early and stops late. Only the policy knows the market's hours.
    const mission = await runtime.start({ symbols: SYMBOLS, from: at("09:15"), until: at("16:15") });
    await runUntil("12:00");
    runtime.crash("after-send", order);
    await runUntil("16:30");
    const result = await mission.result();
    const { totals } = await runtime.records(mission.id);
    return { result, attempts: totals.attempts, statement: await ask(`${broker.url}/statement`, Statement) };
  } finally {
    await runtime.close();
    broker.close();
  }
}

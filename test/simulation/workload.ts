// The missions of one seed. They are few and share accounts, so that they meet at caps and locks.
import { type ActionName, BARRED_CENTS, type Job, type Step } from "./colony.ts";
import type { Random } from "./random.ts";

export interface Order {
  id: string;
  job: Job;
  cancelled: boolean;
}

const ACTIONS: ActionName[] = ["pay", "pay", "pay", "refund", "refund", "notify", "ship", "hold", "wipe", "unlisted"];

export function ordersOf(random: Random): Order[] {
  return Array.from({ length: random.between(2, 4) }, (_, index) => {
    const steps = Array.from({ length: random.between(1, 3) }, (_, number) => stepOf(random, number));
    // Two meant, identical actions must both happen.
    if (random.chance(0.15)) steps.push(random.pick(steps));
    const job = { account: random.pick(["ada", "ada", "ada", "max"]), steps, fails: random.chance(0.15) };
    return { id: `mission-${index}`, job, cancelled: random.chance(0.15) };
  });
}

function stepOf(random: Random, number: number): Step {
  const action = random.pick(ACTIONS);
  const cents = random.chance(0.25) ? random.pick(Object.values(BARRED_CENTS)) : random.pick([40, 40, 42, 60]);
  return { action, purpose: `${action}-${number}`, cents };
}

/** Started once faults have stopped. Nothing stands in its way, so all of it must happen. */
export const LAST_ORDER: Order = {
  id: "mission-last",
  job: { account: "zoe", steps: [{ action: "pay", purpose: "pay-0", cents: 10 }], fails: false },
  cancelled: false,
};

/** For a crash at each write and call in turn: one effect for each kind of recovery. */
export const SWEPT_ORDER: Order = {
  id: "mission-0",
  job: {
    account: "ada",
    steps: (["refund", "notify", "ship"] as const).map((action) => ({ action, purpose: action, cents: 10 })),
    fails: false,
  },
  cancelled: false,
};

// The smallest colony that the specifications of the cores need: one action, one worker and one plan.
import { z } from "zod";
import { action, colony, plan, worker } from "../../sdk/index.ts";

const Payment = z.object({ account: z.string(), cents: z.int() });
const pay = action({ name: "pay", input: Payment, reversibility: "irreversible", execute: () => ({ id: 1 }) });
const clerk = worker({ name: "clerk", input: Payment, may: [pay], attempts: 2, run: () => null });

export const payment = plan({ name: "payment", input: Payment, steps: (input, p) => p.run(clerk, input) });
export const tinyColony = (policy) => colony({ name: "tiny", plans: [payment], policy });

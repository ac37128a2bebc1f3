// Two programs written against the second release. Their logs are committed, so they must not change.
import { action, colony, Later, message, plan, Refused, worker } from "pawl";
import { z } from "zod";
import type { World } from "./colony.ts";

export const go = message({ name: "go", payload: z.null() });
export const ITEMS = 260;

/** While recording, `hangs` also says what is away, and what is refused. */
function payAction({ happened, hangs }: World) {
  return action({
    name: "pay",
    input: z.object({ name: z.string(), cents: z.int() }),
    reversibility: "irreversible",
    execute({ name }) {
      if (hangs(`the bank of ${name}`)) throw new Later("the bank is away", { afterMs: 600_000 });
      return { receipt: happened.push(`pay ${name}`) };
    },
  });
}

/** The release without the scribe holds the missions that need it. */
export function office(world: World, { withScribe }: { withScribe: boolean }) {
  const pay = payAction(world);
  const payer = (name: string) =>
    worker({
      name,
      input: z.string(),
      may: [pay],
      run: async (payee, { propose }) => (await propose(pay, { name: payee, cents: 1 })).status,
    });
  const [clerk, scribe] = [payer("clerk"), payer("scribe")];
  const counter = worker({
    name: "counter",
    input: z.int(),
    may: [pay],
    async run(item, { propose }) {
      if (item % 100 === 7) await propose(pay, { name: `item ${item}`, cents: 1 });
      if (world.hangs(`the signature of ${item}`)) throw new Refused("nobody has signed for it");
      if (world.hangs(`item ${item}`)) await new Promise(() => {});
      return item;
    },
  });

  const errand = plan({ name: "errand", input: z.string(), steps: (payee, p) => p.run(clerk, payee) });
  const batch = plan({
    name: "batch",
    input: z.array(z.int()),
    steps: (items, p) =>
      p.each(items, { max: ITEMS, concurrency: 64, join: { tolerate: 0.02 } }, (item) => p.run(counter, item)),
  });
  const letter = plan({
    name: "letter",
    input: z.string(),
    steps(payee, p) {
      p.wait(go);
      return p.run(scribe, payee);
    },
  });
  const policy = { actions: { pay: {} }, labels: { missions: 1 } };
  return colony({ name: "office", plans: [errand, batch, ...(withScribe ? [letter] : [])], workers: [clerk], policy });
}

export function chat(world: World) {
  const pay = payAction(world);
  const policy = `
actions:
  pay:
    caps: [{ name: conversation, sum: input.cents, window: mission, max: 1000 }]
    confirm: { by: mission.input.customer, when: input.cents > 500 }
`;
  return { pay, colony: colony({ name: "chat", actions: [pay], policy }) };
}

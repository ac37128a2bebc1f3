// A colony whose missions each make one effect, and a consumer that keeps what it is given.
import { action, colony, consumer, open, worker } from "pawl";
import { onTestFinished } from "vitest";
import { z } from "zod";

const Order = z.object({ order: z.string(), note: z.string().optional() });
const ship = action({ name: "ship", input: z.string(), reversibility: "irreversible", execute: (order) => order });
const clerk = worker({
  name: "clerk",
  input: Order,
  may: [ship],
  run: ({ order }, { propose }) => propose(ship, order),
});
const shop = colony({ name: "shop", workers: [clerk], policy: { actions: { ship: {} } }, scope: "order" });

export async function openShop(options) {
  const runtime = await open(shop, options);
  onTestFinished(() => runtime.close());
  async function shipAll(...orders: string[]) {
    for (const order of orders) await (await runtime.start({ order }, { id: order })).result();
  }
  return { runtime, shipAll };
}

export async function shipments(options, definition = {}, before = (_order: string): unknown => null) {
  const seen = [];
  const running = await consumer({
    name: "shipments",
    topics: ["effects"],
    async handle(event, { id, partition, load }) {
      if (event.type !== "EffectApplied") return;
      await before(event.mission);
      seen.push({ id, partition, order: await load(event.receipt) });
    },
    ...definition,
  }).start({ logLevel: "silent", ...options });
  onTestFinished(() => running.close());
  const orders = () => seen.map(({ order }) => order);
  return { ...running, seen, orders, caughtUp: () => running.catchUp().then(orders) };
}

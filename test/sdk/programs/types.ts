// What the public types promise. types.test.ts compiles this against the built package; it is never run.
import { action, colony, fact, httpAction, open, plan, worker } from "pawl";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const Refund = z.object({ orderId: z.string(), amountCents: z.int(), note: z.string().default("") });

const refund = action({
  name: "refund",
  input: Refund,
  reversibility: "irreversible",
  execute(input) {
    expectTypeOf(input).toEqualTypeOf<{ orderId: string; amountCents: number; note: string }>();
    return { refundId: "r-1", at: new Date() };
  },
});

const notify = httpAction({
  name: "notify",
  input: z.object({ text: z.string() }),
  reversibility: "irreversible",
  url: "http://127.0.0.1/notices",
  response: z.object({ id: z.string() }),
  landsWithinMs: 30_000,
  lookup: {
    url: "http://127.0.0.1/notices?key={$key}",
    found(_body, effect) {
      expectTypeOf(effect).toEqualTypeOf<{ key: string; input: { text: string } }>();
      return null;
    },
  },
});

const order = fact({
  name: "order",
  input: z.object({ orderId: z.string() }),
  output: z.object({ paidCents: z.int() }),
  fetch: () => ({ paidCents: 1 }),
});

const assessor = worker({
  name: "assessor",
  input: z.object({ orderId: z.string() }),
  run: () => ({ due: true, amountCents: 1, at: new Date() }),
});

const support = worker({
  name: "support",
  input: z.object({ orderId: z.string() }),
  may: [refund, notify],
  reads: [order],
  delegates: [assessor],
  async run({ orderId }, { propose, record, read, delegate }) {
    // A recorded value has been through JSON.
    expectTypeOf(await record("now", () => new Date())).toEqualTypeOf<string>();
    expectTypeOf(await record("nothing", () => {})).toEqualTypeOf<null>();
    expectTypeOf(await record("map", () => new Map())).toBeNever();
    expectTypeOf(await read(order, { orderId })).toEqualTypeOf<{ paidCents: number }>();

    const outcome = await propose(refund, { orderId, amountCents: 1 });
    // @ts-expect-error: a refusal has no receipt.
    outcome.receipt;
    if (outcome.status === "applied") {
      // A person may resolve an effect without giving a receipt.
      expectTypeOf(outcome.receipt).toEqualTypeOf<{ refundId: string; at: string } | null>();
    }
    const unawaited = await propose(refund, { orderId, amountCents: 1 }, { wait: false });
    expectTypeOf(unawaited.status).toEqualTypeOf<"applied" | "refused" | "failed" | "pending">();

    const notice = await propose(notify, { text: "paid" });
    if (notice.status === "applied")
      expectTypeOf(notice.receipt?.body).toEqualTypeOf<{ id: string } | null | undefined>();

    const child = await delegate("assess", assessor, { orderId });
    if (child.status === "done") expectTypeOf(child.output.at).toEqualTypeOf<string>();

    // @ts-expect-error: the amount is missing.
    await propose(refund, { orderId });
    // @ts-expect-error: the amount is text.
    await propose(refund, { orderId, amountCents: "1" });
    // @ts-expect-error: the fact takes an order's id.
    await read(order, { id: orderId });
    // @ts-expect-error: so does the child.
    await delegate("assess", assessor, {});
    return { at: new Date() };
  },
});

plan({
  name: "refunds",
  input: z.object({ orderId: z.string() }),
  steps({ orderId }, p) {
    const { due, amountCents } = p.run(assessor, { orderId });
    p.when(due, () => p.propose(refund, { orderId, amountCents }));
    // @ts-expect-error: a reference to a boolean is no amount.
    p.propose(refund, { orderId, amountCents: due });
    // @ts-expect-error: a reference cannot be computed with.
    p.propose(refund, { orderId, amountCents: amountCents * 2 });
  },
});

// @ts-expect-error: an action must say whether it can be undone.
action({ name: "pay", input: Refund, execute: () => ({}) });
// @ts-expect-error: a compensable action needs compensate.
action({ name: "hold", input: Refund, reversibility: "compensable", execute: () => ({}) });

const runtime = await open(colony({ name: "shop", workers: [support], facts: [order], policy: { actions: {} } }));
// @ts-expect-error: a mission's input is that of the colony's worker.
await runtime.start({ order: "A-17" });
const result = await (await runtime.start({ orderId: "A-17" })).result();
if (result.status === "done") expectTypeOf(result.output).toEqualTypeOf<{ at: string } | null>();

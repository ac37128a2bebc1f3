// A payment desk to test with: a fake target that counts what it receives, and a colony around it.
import { action, colony, fact, worker } from "pawl";
import { z } from "zod";

export const Payment = z.object({ account: z.string(), cents: z.int() });

/** `before` and `after` run on either side of applying a request, to hold it up or to lose its answer. */
export function target(name = "pay", { findable = false, ...definition } = {}) {
  const fake = {
    /** Every request, applied or not. */
    received: [],
    applied: [],
    before: (_input, _context): unknown => undefined,
    after: (_input, _context): unknown => undefined,
    amounts: () => fake.applied.map(({ cents }) => cents),
    total: (account?: string) =>
      fake.applied.reduce((sum, each) => sum + (each.account === (account ?? each.account) ? each.cents : 0), 0),
    action: action({
      name,
      input: Payment,
      reversibility: "irreversible",
      async execute(input, context) {
        fake.received.push(input);
        await fake.before(input, context);
        const receipt = { number: fake.applied.push({ ...input, key: context.key }) };
        return (await fake.after(input, context)) ?? receipt;
      },
      ...(findable && {
        landsWithinMs: 5_000,
        lookup(_input, { key }) {
          const index = fake.applied.findIndex((each) => each.key === key);
          return index < 0 ? null : { number: index + 1 };
        },
      }),
      ...definition,
    }),
  };
  return fake;
}

/** What the target says that an account has been paid. */
export function paidFact(fetch: (account: string) => number | Promise<number>) {
  return fact({
    name: "paid",
    input: z.object({ account: z.string() }),
    output: z.object({ cents: z.int() }),
    fetch: async ({ account }) => ({ cents: await fetch(account) }),
  });
}

export const PAID = { paid: { account: "input.account" } };

/** Unless `clerk` says otherwise, a mission proposes its input to the first action, and gives the outcome. */
export function desk(actions, policy, { clerk = {}, ...parts } = {}) {
  const may = [actions].flat();
  const definition = { name: "clerk", input: Payment, may, run: (input, { propose }) => propose(may[0], input) };
  return colony({ name: "desk", workers: [worker({ ...definition, ...clerk })], policy, ...parts });
}

/** A desk with one action, `pay`, under this gate. */
export function payDesk(gate, { definition = {}, ...parts } = {}) {
  const bank = target("pay", definition);
  return { bank, colony: desk(bank.action, { actions: { pay: gate } }, parts) };
}

/** Runs a mission to its end, and gives its output. */
export async function outcomeOf(runtime, cents: number, account = "A") {
  return (await (await runtime.start({ account, cents })).result()).output;
}

/** The id of the request for approval of this amount. */
export async function requestFor(runtime, cents: number): Promise<string> {
  const request = (await runtime.approvals()).find(({ input }) => input.cents === cents);
  if (!request) throw new Error(`No payment of ${cents} waits for a person.`);
  return request.id;
}

export function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export const never = () => new Promise<never>(() => {});

// A program written against the first release. Its logs are committed, so it must not change.
import { action, colony, fact, message, plan, verifier, worker } from "pawl";
import { z } from "zod";

/** The outside world, as the list of what has happened in it. */
export interface World {
  happened: string[];
  /** While recording, whatever is named here never answers, and so is cut off by the kill. */
  hangs(what: string): boolean;
}

export const Job = z.object({
  name: z.string(),
  kind: z.enum(["pay", "ship", "book"]),
  cents: z.int(),
  notes: z.string(),
});
export const decided = message({ name: "decided", payload: z.object({ keep: z.boolean() }) });

const policy = `
actions:
  pay:
    facts: { account: { name: input.name } }
    lock: input.name
    require: [{ name: open, check: facts.account.open }]
    caps: [{ name: total, sum: input.cents, max: 10000 }]
    verify: { by: [checker] }
    approval: { when: input.cents > 5000, role: finance }
  ship: {}
  book: {}
`;

export function shop({ happened, hangs }: World) {
  const pass = (what: string) => (hangs(what) ? new Promise<never>(() => {}) : undefined);
  const perform = (verb: string) => ({
    timeoutMs: 60_000,
    async execute({ name }: { name: string }) {
      await pass(`before ${name}`);
      happened.push(`${verb} ${name}`);
      await pass(`after ${name}`);
      return { name };
    },
  });
  const input = z.object({ name: z.string(), cents: z.int() });
  const lookup = ({ name }: { name: string }) => (happened.includes(`pay ${name}`) ? { name } : null);
  const actions = {
    pay: action({ name: "pay", input, reversibility: "irreversible", ...perform("pay"), lookup, landsWithinMs: 1_000 }),
    ship: action({ name: "ship", input, reversibility: "irreversible", ...perform("ship") }),
    book: action({
      name: "book",
      input,
      reversibility: "compensable",
      ...perform("book"),
      compensate: perform("unbook"),
    }),
  };

  const clerk = worker({
    name: "clerk",
    input: Job,
    may: Object.values(actions),
    async run({ name, kind, cents, notes }, { propose, record }) {
      await record("thought", () => happened.push(`think ${name}`));
      await pass(`thinking of ${name}`);
      const { status } = await propose(actions[kind], { name, cents });
      return { status, notes: notes.length, waits: kind === "book" };
    },
  });

  const errand = plan({
    name: "errand",
    input: Job,
    steps(job, p) {
      const done = p.run(clerk, job);
      p.when(done.waits, () =>
        p.when(
          p.wait(decided).keep,
          () => {},
          () => p.fail("not wanted"),
        ),
      );
      return done;
    },
  });

  const account = fact({
    name: "account",
    input: z.object({ name: z.string() }),
    output: z.object({ open: z.boolean() }),
    fetch: () => ({ open: true }),
  });
  const checker = verifier({ name: "checker", check: () => ({ approve: true, reason: "it is in order" }) });
  return colony({ name: "shop", plans: [errand], facts: [account], verifiers: [checker], policy });
}

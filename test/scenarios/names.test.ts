// One name is one thing: a mission's id in every partition, a text in every Unicode form, a lock wherever it comes from.
import { fact } from "pawl";
import { expect, test } from "vitest";
import { z } from "zod";
import { runtimeOf } from "../../sdk/runtime/runtime.ts";
import { openRig } from "../support/rig.ts";
import { latch, outcomeOf, payDesk } from "./desk.ts";
import { eventsIn } from "./wiring.ts";

test.each([0, 1, 2, 3, 4, 5])(
  "an id that two processes start at once under two scopes is one mission (%i)",
  async (number) => {
    const { bank, colony } = payDesk({}, { scope: "account" });
    const runtime = await openRig(colony, { partitions: 4, mode: "shared" });
    const session = await runtime.world.host(colony, []);
    const other = runtimeOf(colony, () => session);
    const id = `order-${number}`;
    const starts = await Promise.allSettled([
      runtime.start({ account: "A", cents: 1 }, { id }),
      other.start({ account: `B${number}`, cents: 1 }, { id }),
    ]);
    await runtime.advance(1_000);
    expect(starts.flatMap(({ reason }) => reason?.message ?? [])).toEqual([expect.stringContaining("id_taken")]);
    expect(bank.amounts()).toEqual([1]);
  },
);

const [COMPOSED, DECOMPOSED] = ["NFC", "NFD"].map((form) => "Zürich".normalize(form));

test.each([{}, { scope: "account" }])(
  "two forms of one text share a cap, and the target gets the text as given: %j",
  async (parts) => {
    const asked = [];
    const known = fact({ name: "known", input: z.string(), output: z.int(), fetch: (account) => asked.push(account) });
    const gate = {
      facts: { known: "input.account" },
      caps: [{ name: "each", sum: "input.cents", per: "input.account", max: 100 }],
    };
    const { bank, colony } = payDesk(gate, { facts: [known], ...parts });
    const runtime = await openRig(colony, { partitions: 4 });
    expect(await outcomeOf(runtime, 100, DECOMPOSED)).toMatchObject({ status: "applied" });
    expect(await outcomeOf(runtime, 1, COMPOSED)).toMatchObject({ code: "cap_exceeded" });
    expect([bank.applied[0].account, asked[0]]).toEqual([DECOMPOSED, DECOMPOSED]);
  },
);

/** Two accounts of one owner, whose lock is named by a fact. The owner may be paid once. */
function ownersDesk(ownerOf) {
  const owner = fact({
    name: "owner",
    input: z.string(),
    output: z.object({ name: z.string(), payments: z.int() }),
    fetch: () => ({ name: ownerOf(), payments: made.bank.applied.length }),
  });
  const gate = {
    facts: { owner: "input.account" },
    lock: "facts.owner.name",
    require: [{ name: "first", check: "facts.owner.payments == 0" }],
  };
  const made = payDesk(gate, { facts: [owner] });
  return made;
}

test("a lock that a fact names is held while the facts are fetched again", async () => {
  let fetches = 0;
  const { bank, colony } = ownersDesk(() => (fetches++ % 2 ? COMPOSED : DECOMPOSED));
  const slow = latch();
  bank.before = () => slow.opened;
  const runtime = await openRig(colony);
  const missions = await Promise.all(["A", "B"].map((account) => runtime.start({ account, cents: 1 })));
  await runtime.advance(100);
  slow.open();
  const outcomes = await Promise.all(missions.map(async (mission) => (await mission.result()).output));
  expect(outcomes.map(({ code, status }) => code ?? status).sort()).toEqual(["applied", "rule_failed"]);
});

test("if the fact names another lock by then, that one is taken, but not for ever", async () => {
  let changes = 0;
  const owners = ["ann", "bob", "bob", "bob"];
  const runtime = await openRig(ownersDesk(() => owners.shift() ?? `owner ${changes++}`).colony);
  expect(await outcomeOf(runtime, 1)).toMatchObject({ status: "applied" });
  expect(eventsIn(runtime, "verdicts", "LocksRequested").map(({ locks }) => locks)).toEqual([["ann"], ["bob"]]);
  expect(await outcomeOf(runtime, 1)).toMatchObject({ code: "fact_unavailable" });
});

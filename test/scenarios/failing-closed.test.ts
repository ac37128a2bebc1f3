// What is late, out of reach or inexact causes no effect.

import { generateText } from "ai";
import { judge, verifier } from "pawl";
import { scriptedModel } from "pawl/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { idOf } from "../../infra/stream/delivery.ts";
import { LogError } from "../../schemas/errors.ts";
import { proposalId } from "../../schemas/ids.ts";
import { openRig } from "../support/rig.ts";
import { never, outcomeOf, payDesk } from "./desk.ts";
import { altered, deliveriesIn, eventsIn, keyOf, valve, without, writerAs } from "./wiring.ts";

test("case 8: a vote read 2 s before its proposal counts once, with no time-out", async () => {
  const verifiers = ["early", "other"].map((name) => verifier({ name }));
  const { bank, colony } = payDesk({ verify: { by: ["early", "other"], timeout: "1s" } }, { verifiers });
  const proposals = valve("proposals");
  const runtime = await openRig(colony, without("council"));
  await runtime.world.boot(colony, { services: ["council"], through: proposals.through });
  proposals.shut();
  const mission = await runtime.start({ account: "A", cents: 5 });
  const [proposed] = deliveriesIn(runtime, "proposals", "Proposed");
  const { host } = runtime.rig.session;
  async function vote(name: string) {
    const proposal = proposalId(0, proposed.event.attempt, proposed.event.index);
    const cast = writerAs(host, "votes", await keyOf(host, name, "verifier"));
    await cast({ type: "VoteCast", mission: mission.id, proposal, opinion: "approve", reason: "" }, [idOf(proposed)]);
  }

  await vote("early");
  await runtime.advance("2s");
  proposals.open();
  await runtime.advance(0);
  await vote("early");
  expect(bank.received).toEqual([]);
  await vote("other");
  expect((await mission.result()).output).toMatchObject({ status: "applied" });
  expect(eventsIn(runtime, "verdicts", "VoteNoted")).toMatchObject([
    { verifier: "early", discounted: null },
    { verifier: "early", discounted: "it has already voted" },
    { verifier: "other", discounted: null },
  ]);
});

const unwritable = (broken: () => boolean) =>
  altered((log) => ({
    async append(topic, partition, record) {
      if (topic === "verdicts" && broken()) throw new LogError("Cannot write verdicts: the disk is full");
      return log.append(topic, partition, record);
    },
  }));

test("case 12: a council that cannot write its journal causes no effect, and the failure names the council", async () => {
  const { bank, colony } = payDesk({}, { clerk: { attempts: 1, timeoutMs: 40_000 } });
  let broken = false;
  const runtime = await openRig(colony, { mode: "shared", through: unwritable(() => broken) });
  broken = true;
  const mission = await runtime.start({ account: "A", cents: 5 });
  await runtime.advance("1m");
  broken = false;
  const reason = expect.stringContaining("the council had not yet ended the action pay");
  expect(await mission.result()).toMatchObject({ status: "failed", reason, effects: [] });
  expect(bank.received).toEqual([]);
});

test("case 12: on an exclusive log, that stops the process before any effect, naming the journal", async () => {
  const { bank, colony } = payDesk({});
  let broken = false;
  // As on the embedded log, one failed write fails the whole commit.
  const full = altered((log) => ({
    append: (...args) => (broken ? unwritable(() => true)(log).append("verdicts") : log.append(...args)),
  }));
  const runtime = await openRig(colony, { through: full });
  await outcomeOf(runtime, 1);
  broken = true;
  await expect(outcomeOf(runtime, 2)).rejects.toThrow("Cannot write verdicts: the disk is full");
  expect(bank.amounts()).toEqual([1]);
});

test("case 12: a required judge that times out causes no effect, and is named", async () => {
  const verifiers = [judge({ name: "fraud", model: scriptedModel(never), instructions: "Approve honest claims." })];
  const { bank, colony } = payDesk({ verify: { by: ["fraud"], timeout: "5s" } }, { verifiers });
  const runtime = await openRig(colony);
  const mission = await runtime.start({ account: "A", cents: 5 });
  await runtime.advance("5s");
  const refusal = { code: "verifier_unavailable", reason: expect.stringMatching(/fraud.*5000 ms/) };
  expect((await mission.result()).output).toMatchObject(refusal);
  expect(bank.received).toEqual([]);
});

test.each([
  { type: "an integer", account: z.int() },
  { type: "a number", account: z.number() },
  { type: "a string", account: z.string() },
  { type: "a string or a number", account: z.union([z.string(), z.number()]) },
  { type: "coerced to a string", account: z.coerce.string() },
])("case 14: a bare 9007199254740993 never closes its neighbour, where the account is $type", async ({ account }) => {
  const model = scriptedModel(['{"account": 9007199254740993}']);
  async function run(_input, { propose }) {
    return propose(bank.action, JSON.parse((await generateText({ model, prompt: "Which account?" })).text));
  }
  const { bank, colony } = payDesk({}, { definition: { input: z.object({ account }) }, clerk: { run } });
  const outcome = await outcomeOf(await openRig(colony), 0);
  expect(bank.received).toEqual([]);
  expect(outcome).toMatchObject({ code: "invalid_input", reason: expect.stringContaining("account") });
});

import { expect, test } from "vitest";
import { samePerson } from "../../../schemas/values/names.ts";
import { payDesk, requestFor } from "../../scenarios/desk.ts";
import { openRig } from "../../support/rig.ts";

const PAYMENT = { account: "A", cents: 900 };

async function waitingFor(approval: object, by?: string) {
  const { bank, colony } = payDesk({ approval });
  const runtime = await openRig(colony);
  const mission = await runtime.start(PAYMENT, { by });
  return { bank, runtime, mission, id: await requestFor(runtime, 900) };
}

test.each([
  ["Ann Lee", " ann  LEE "],
  ["Ann Lee", "ann\u00a0lee"],
  ["Jos\u00e9", "JOSE\u0301"],
  ["ann", "\uff41nn"],
  ["ann", "a\u200bn\u00adn"],
  ["Strauß", "STRAUSS"],
  ["İpek", "ipek"],
  ["Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"],
])("%j and %j are one person", (first, second) => expect(samePerson(first, second)).toBe(true));

test.each([
  ["ann", "anna"],
  ["José", "Jose"],
  ["ann@a.example", "ann@b.example"],
  ["李明", "李朋"],
])("%j and %j are two people", (first, second) => expect(samePerson(first, second)).toBe(false));

test("whoever started a mission cannot approve it with no name or in another spelling, also after a restart", async () => {
  const { bank, runtime, mission, id } = await waitingFor({}, "Jos\u00e9");
  await runtime.restart({ crash: true });
  for (const by of [undefined, "", " ", "Operator"])
    await expect(runtime.approve(id, { by })).rejects.toMatchObject({ code: "name_required" });
  for (const by of ["josé", "JOSE\u0301 "])
    await expect(runtime.approve(id, { by })).rejects.toMatchObject({ code: "self_approval" });
  expect(bank.received).toEqual([]);
  await runtime.approve(id, { by: "Ann" });
  expect((await mission.result()).output).toMatchObject({ status: "applied" });
});

test("one person is not two, by giving no name or two spellings at once", async () => {
  const { bank, runtime, id } = await waitingFor({ needed: 2 });
  await expect(runtime.approve(id)).rejects.toMatchObject({ code: "name_required" });
  const answers = await Promise.allSettled(["Ben", "ben", "BEN"].map((by) => runtime.approve(id, { by })));
  expect(answers.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected"]);
  expect(await runtime.approvals()).toMatchObject([{ approvedBy: ["Ben"] }]);
  expect(bank.received).toEqual([]);
});

test("whoever changed an input cannot approve it with no name or in another spelling", async () => {
  const { runtime, id } = await waitingFor({});
  await runtime.change(id, { ...PAYMENT, cents: 300 }, { by: "Cy" });
  const changed = await requestFor(runtime, 300);
  await expect(runtime.approve(changed)).rejects.toMatchObject({ code: "name_required" });
  await expect(runtime.approve(changed, { by: "cy" })).rejects.toMatchObject({ code: "self_approval" });
});

test("someone who works alone needs no name, and a rejection never does", async () => {
  const alone = await waitingFor({});
  await alone.runtime.approve(alone.id);
  expect((await alone.mission.result()).output).toMatchObject({ status: "applied" });
  const named = await waitingFor({ needed: 2 }, "ann");
  await named.runtime.reject(named.id);
  expect((await named.mission.result()).output).toMatchObject({ code: "rejected" });
});

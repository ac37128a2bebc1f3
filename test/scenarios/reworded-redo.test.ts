import { expect, test } from "vitest";
import { z } from "zod";
import { action, colony, worker } from "../../sdk/index.ts";
import { openRig } from "../support/rig.ts";

test("an undone effect that a retry made anew in other words is not made again in its first words", async () => {
  const standing = new Set();
  const hold = action({
    name: "hold",
    input: z.object({ what: z.string() }),
    reversibility: "compensable",
    execute: ({ what }) => void standing.add(what),
    compensate: ({ what }) => void standing.delete(what),
  });
  const attempts = [["car", "room"], [], ["a room"], ["room"]];
  const outcomes = [];
  async function run(_, { propose }) {
    for (const what of attempts.shift()) outcomes.push(await propose(hold, { what }));
    if (attempts.length > 0) throw new Error("the model lost its way");
  }
  const clerk = worker({ name: "clerk", input: z.object({}), may: [hold], attempts: 2, run });
  const runtime = await openRig(colony({ name: "trips", workers: [clerk], policy: { actions: { hold: {} } } }));
  const mission = await runtime.start({}, { id: "m" });
  expect([(await mission.result()).status, [...standing]]).toEqual(["failed", []]);

  await runtime.retry("m");
  await mission.result();
  expect([outcomes.at(-1).code, [...standing]]).toEqual(["differs_from_earlier", ["a room"]]);
});

import fc from "fast-check";
import { action, colony, message, plan, verifier, worker } from "pawl";
import { openTest } from "pawl/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { escapeReferences, unescapeReferences } from "../../infra/shell/escaping.ts";
import { canonical, type Json, parse } from "../../schemas/values/json.ts";

const HASH = "0".repeat(32);
const VALUES = [
  '{"$pawl":1}',
  '{"$pawl":["x"]}',
  `{"#":0,"$pawl":["${HASH}"],"length":2}`,
  '{"$pawl":{"literal":[1]}}',
  '{"$pawl.from":["step",0]}',
  '{"__proto__":{"admin":true},"constructor":1,"encoding":"json","toJSON":2}',
  `{"$pawl":["${"long".repeat(5_000)}"]}`,
];

const Parcel = z.object({ cents: z.int(), extra: z.unknown() });

test.each(VALUES)("%.60s survives as an input, a record, a delegation, a message and an output", async (text) => {
  const echo = worker({ name: "echo", input: Parcel, run: async (parcel) => parcel });
  const keeper = worker({
    name: "keeper",
    input: Parcel,
    delegates: [echo],
    async run(parcel, { record, delegate }) {
      const child = await delegate("echo", echo, await record("parcel", async () => parcel));
      return child.status === "done" ? child.output : child;
    },
  });
  const sent = message({ name: "sent", payload: Parcel });
  const route = plan({
    name: "route",
    input: Parcel,
    steps: (parcel, p) => [p.run(keeper, parcel), p.wait(sent).extra],
  });
  const runtime = await openTest(colony({ name: "post", plans: [route], policy: {} }));
  const parcel = { cents: 1, extra: parse(text) };
  const mission = await runtime.start(parcel, { id: "1" });
  await runtime.send("1", sent, parcel);
  expect(canonical((await mission.result()).output)).toBe(canonical([parcel, parcel.extra]));
  await runtime.start(parcel, { id: "1" });
  expect(await runtime.audit()).toMatchObject({ ok: true });
  await runtime.close();
});

test.each(VALUES.slice(0, 2).concat(VALUES.slice(4, 6)))("%s reaches a verifier and a target", async (text) => {
  const seen: string[] = [];
  const pay = action({
    name: "pay",
    input: Parcel,
    reversibility: "irreversible",
    async execute({ extra }) {
      seen.push(canonical(extra));
      return { extra };
    },
  });
  const clerk = worker({
    name: "clerk",
    input: Parcel,
    may: [pay],
    run: (parcel, { propose }) => propose(pay, parcel),
  });
  const reader = verifier({ name: "reader", check: (subject) => ({ approve: canonical(subject).includes(text) }) });
  const rules = {
    require: [{ name: "asked", check: "input.cents == mission.input.cents" }],
    verify: { by: ["reader"] },
  };
  const policy = { actions: { pay: rules } };
  const runtime = await openTest(colony({ name: "post", workers: [clerk], verifiers: [reader], policy }));
  const { output } = await (await runtime.start({ cents: 1, extra: parse(text) })).result();
  expect(seen).toEqual([text]);
  expect(canonical(output)).toContain(text);
  await runtime.close();
});

test("escaping leaves no reference in any value, and is undone exactly", () => {
  const { value } = fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, 0, "a"),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("$pawl", "literal", "a"), tie("value"), { maxKeys: 2 }),
    ),
  }));
  const property = fc.property(value, (given) => {
    const escaped = escapeReferences(given);
    expect(canonical(escaped)).not.toContain('"$pawl":[');
    expect(canonical(unescapeReferences(escaped))).toBe(canonical(given));
  });
  fc.assert(property, { seed: 13, numRuns: 3_000 });
});

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { policyJsonSchema } from "../../policy/load/format.ts";
import { loadPolicy } from "../../policy/load.ts";
import { canonical } from "../../schemas/values/json.ts";
import { catalog, load, problems } from "./shop.ts";

describe("the loaded value", () => {
  const plain = `actions:
  refund:
    let: { a: "1", b: "2" }
    require: [{ name: small, check: "(input.amountCents < 5 && input.orderId != 'a  // b')" }]
    hours: { zone: Europe/Paris, from: "09:00", to: "17:00", days: [mon, tue] }
  credit:
    require: [{ name: small, check: "(input.amountCents < 5 && input.orderId != 'a  // b')" }]
`;

  test("is the same whatever the comments, layout, key order, line ends and file name", () => {
    const dressed = `\uFEFF# The desk's rules
actions:
  credit: &small
    require:
      - name: small
        check: |
          (
            input.amountCents < 5 // tiny
            && input.orderId != 'a  // b'
          )
  refund:
    hours: { days: [tue, mon], to: 17:00, from: 9:00, zone: Europe/Paris }
    <<: *small
    let: { b: 2, a: 1 }
`.replaceAll("\n", "\r\n");
    expect(canonical(loadPolicy(dressed, "other.yml", catalog))).toBe(canonical(load(plain)));
  });

  test("changes with a rule, even inside a string", () => {
    expect(canonical(load(plain.replace("a  //", "a //")))).not.toBe(canonical(load(plain)));
  });

  test("is plain JSON, with a table for each zone that is named", () => {
    const policy = load(plain);
    expect(JSON.parse(canonical(policy))).toEqual(policy);
    expect(Object.keys(policy.zones)).toEqual(["Europe/Paris"]);
  });
});

describe("problems", () => {
  test("come in one error, each with its line and column", () => {
    expect(
      problems(`actions:
  refnud: {}
  refund:
    requier: []
    validFor: soon
    require:
      - name: small
        check: >
          input.amountCents > 0 &&
            input.amountCent < 5
  credit:
    caps: 3
results:
  suport: {}
`),
    ).toEqual([
      "policy.yaml:2:3: unknown action refnud; did you mean refund?",
      "policy.yaml:4:5: unknown key requier; did you mean require?",
      'policy.yaml:5:15: "soon" is not a duration above zero, such as 30s, 1h30m or 2d',
      "policy.yaml:10:19: input has no field amountCent; did you mean amountCents?",
      expect.stringMatching(/^policy.yaml:12:11: caps must be a list/),
      "policy.yaml:14:3: unknown worker suport; did you mean support?",
    ]);
  });

  const hours = (keys: string) => `{ hours: { zone: UTC, from: "09:00", to: "17:00", ${keys} } }`;
  const order = "facts: { order: { orderId: input.orderId } }";
  test.each([
    ["null", "must be a map of keys ({} if there are none)"],
    ["{ approval: null }", "approval must be a map"],
    ["{ require: [{ name: a }] }", "check is missing"],
    ["{ require: [{ name: a, check: true }], caps: [{ name: a, count: true, max: 1 }] }", "is named a"],
    ["{ facts: { ordr: {} } }", "unknown fact ordr; did you mean order?"],
    ["{ facts: { order: {} } }", "order also needs orderId"],
    ["{ facts: { order: { orderID: input.orderId } } }", "did you mean orderId?"],
    ["{ facts: { order: { orderId: input.amountCents } } }", "expected a string"],
    ["{ facts: { rate: {} } }", "rate takes one string"],
    [
      "{ facts: { order: { orderId: facts.customer.id }, customer: { id: id } }, let: { id: facts.order.customerId } }",
      "cycle",
    ],
    ["{ let: { a: b + 1, b: a + 1 } }", "a -> b -> a"],
    ["{ let: { input: 1 } }", "cannot name a let"],
    ["{ let: { my-limit: 1 } }", "cannot name a let"],
    ["{ let: { unused: input.nope } }", "no field nope"],
    ["{ lock: input }", "a string, an integer or a list"],
    ["{ caps: [{ name: a, max: 1 }] }", "either sum or count"],
    ["{ caps: [{ name: a, sum: 1, count: true, max: 1 }] }", "either sum or count"],
    ["{ caps: [{ name: a, count: true, max: 1.5 }] }", "expected an integer"],
    ["{ caps: [{ name: a, count: true, max: 1, window: day }] }", "needs a zone"],
    ["{ caps: [{ name: a, count: true, max: 1, window: 24h, zone: UTC }] }", "only with window: day"],
    ["{ caps: [{ name: a, count: true, max: 1, window: mision }] }", "did you mean mission?"],
    ["{ caps: [{ name: a, count: true, max: 1, base: 0 }] }", "base must read a fact"],
    [
      `{ ${order}, caps: [{ name: a, count: true, max: 1, base: facts.order.paidCents, window: 1h }] }`,
      "cannot have a window",
    ],
    [
      "{ caps: [{ name: daily, count: true, max: 1 }], approval: { when: caps.dayly.used > 1 } }",
      "did you mean daily?",
    ],
    ['{ hours: { zone: America/NewYork, from: "09:00", to: "17:00" } }', "did you mean America/New_York?"],
    ['{ hours: { zone: UTC, from: "9am", to: "17:00" } }', "not a time of day"],
    ['{ hours: { zone: UTC, from: "09:00", to: "09:00" } }', "00:00 to 24:00"],
    [hours("days: [mno]"), "did you mean mon?"],
    [hours("days: []"), "must not be empty"],
    [hours("holidays: [2026-02-30]"), "not a date"],
    [hours('earlyCloses: { 2026-11-27: "18:00" }'), "not between 09:00 and 17:00"],
    ["{ approval: { needed: 0 } }", "1 or more"],
    ["{ approval: { expiresIn: 0s } }", "above zero"],
    ["{ verify: { by: [fruad] } }", "did you mean fraud?"],
    ["{ verify: { by: [fraud, fraud] } }", "listed twice"],
    ["{ verify: { by: [fraud], quorum: 2 } }", "a quorum of 2"],
    ["{ verify: { by: [fraud], shadow: [fraud] } }", "cannot both count"],
    ["{ verify: {} }", "needs a verifier"],
    ["{ undo: {} }", "only a compensable action"],
  ])("%s is refused", (keys, cause) => {
    const found = problems(`actions: { refund: ${keys} }`);
    expect(found).toEqual([expect.stringContaining(cause)]);
    expect(found[0]).toMatch(/^policy\.yaml:1:\d+: /);
  });

  const rule = (check: string) => `actions:\n  refund:\n    require:\n      - name: a\n        check: ${check}\n`;
  test.each([
    ["a negation that YAML would swallow", rule("! has(input.orderId)"), "put it in quotes"],
    ["a bare ternary", rule("true ? true : false"), "put it in quotes"],
    ["a comma in a flow map", "actions: { refund: { require: [{ name: a, check: min(1, 2) > 0 }] } }", "in quotes"],
    ["an action listed twice", "actions:\n  refund: {}\n  refund: {}\n", "policy.yaml:3:3: "],
    ["an alias with no anchor", "actions:\n  refund: *rules\n", "policy.yaml:2:11: there is no anchor"],
    ["an alias of itself", "actions: &a\n  refund: *a\n", "inside its own anchor"],
    ["a list", "- refund", "the policy must be a map"],
    ["an inherited name", "actions: { constructor: {} }", "unknown action constructor"],
    ["a huge file", `# ${"x".repeat(1_000_000)}`, "at most 1000000 characters"],
    ["deep nesting", `actions: ${"[".repeat(20_000)}`, "policy.yaml:1:"],
  ])("%s is refused", (_title, text, cause) => {
    expect(problems(text).join("\n")).toContain(cause);
  });

  test("aliases that multiply are refused", () => {
    const levels = Array.from(
      { length: 9 },
      (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level},`.repeat(9)}]`,
    );
    expect(problems(`l0: &l0 [x]\n${levels.join("\n")}`)).toEqual([expect.stringContaining("alias count")]);
  });
});

test("the schema for editors is current: regenerate it with `npx jiti scripts/policy-schema.ts`", () => {
  expect(readFileSync(new URL("../../schemas/policy.schema.json", import.meta.url), "utf8")).toBe(policyJsonSchema());
});

test("the examples in the reference load", () => {
  const page = readFileSync(new URL("../../docs/reference/policy.md", import.meta.url), "utf8");
  const examples = [...page.matchAll(/```yaml\n([^`]*)```/g)].map(([, text = ""]) => problems(text));
  expect(examples).toEqual([[], []]);
});

test("a policy past a limit of size or depth is refused by that limit", () => {
  const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
  expect(problems(`actions:\n${lines(30_000, (index) => `  a${index}: {}`)}`)).toEqual([
    expect.stringContaining("a map or a list may have 2000"),
  ]);
  const chain = (count, next) =>
    `actions:\n  refund:\n    let:\n${lines(count, (index) => `      v${index}: ${next(index)}`)}`;
  for (const next of [
    (index) => (index ? `v${index - 1} + 1` : "1"),
    (index) => (index < 1_499 ? `v${index + 1} + 1` : "1"),
  ])
    expect(problems(chain(1_500, next))[0]).toContain("a chain of more than 50 lets");
  expect(problems(chain(50, (index) => (index ? `v${index - 1} + 1` : "1")))).toEqual([]);
  expect(problems("actions:\n  refund: {}\n  refund: {}")).toEqual(["policy.yaml:3:3: the key refund is given twice"]);
});

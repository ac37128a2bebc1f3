import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { canonical } from "../../../schemas/values/json.ts";
import { Refund, read, refusal } from "./files.ts";

const ROWS = [
  { orderId: "007", amountCents: 1, note: 'a "]},\\' },
  { orderId: "B", amountCents: 2 },
];
const LINES = ROWS.map((row) => JSON.stringify(row));
const pretty = (value: unknown) => JSON.stringify(value, null, 2);

test.each<[string, string | Buffer, number[]]>([
  ["an array", JSON.stringify(ROWS), [1, 1]],
  ["an indented array", pretty(ROWS), [2, 7]],
  ["UTF-16 with CRLF", Buffer.from(`\ufeff${pretty(ROWS).replaceAll("\n", "\r\n")}`, "utf16le"), [2, 7]],
  ["a wrapped array", pretty({ tags: ["x"], rows: ROWS, next: null }), [6, 11]],
  ["a wrapped array with a row a line", `{"rows": [\n${LINES.join(",\n")}\n]}`, [2, 3]],
  ["JSON Lines with blanks", `\n${LINES.join("\r\n\r\n")}`, [2, 4]],
  ["indented objects one after another", ROWS.map(pretty).join("\n"), [1, 6]],
])("%s is read whatever the file is called", async (_form, content, lines) => {
  for (const name of ["rows.json", "rows.jsonl", "rows.csv"]) {
    expect(await read(content, Refund, name)).toMatchObject({ inputs: ROWS, lines });
  }
});

test("documents that are joined end to end may each have a byte-order mark", async () => {
  expect((await read(LINES.map((line) => `\ufeff[${line}]`).join(""))).inputs).toEqual(ROWS);
});

test("a byte-order mark inside a string is kept", async () => {
  const row = { orderId: "a\ufeffb}\ufeff]", amountCents: 1 };
  expect((await read(JSON.stringify([row]))).inputs).toEqual([row]);
});

test("CSV is read from a file called .json", async () => {
  expect((await read("orderId,amountCents\nB,2\n", Refund, "rows.json")).inputs).toEqual([ROWS[1]]);
});

test("one object is one row, even if a field of it is an array of objects", async () => {
  const order = { sku: "box", items: [{ sku: "a" }, { sku: "b" }] };
  const schema = z.object({ sku: z.string(), items: z.array(z.object({ sku: z.string() })) });
  expect((await read(pretty(order), schema)).inputs).toEqual([order]);
});

test.each(["[]", '{"rows": [], "total": 0}'])("%s has no rows", async (content) => {
  expect((await read(content)).count).toBe(0);
});

test("a wrapped array may be larger than any one row may be", async () => {
  const rows = Array.from({ length: 50 }, (_, index) => ({ ...ROWS[0], note: '\\"'.repeat(30_000 + index) }));
  expect((await read(JSON.stringify({ rows }))).inputs).toEqual(rows);
});

test("a bare number keeps its digits in a string field or an id, and is refused in a number field", async () => {
  const file = await read('{"id": 9007199254740993, "orderId": 9007199254740993, "amountCents": 1}');
  expect(file).toMatchObject({ ids: ["9007199254740993"], inputs: [{ orderId: "9007199254740993" }] });
  expect(await refusal('{"orderId": "A", "amountCents": 9007199254740993}')).toContain(
    'line 1, field "amountCents": "9007199254740993" is too large',
  );
  expect(await refusal('{"a": [9007199254740993]}', z.unknown())).toContain('field "a.0"');
});

test("keys are matched and values converted as in a table", async () => {
  const file = await read('[{"Order ID": " A ", "amount_cents": "12", "note": null, "clerk": "Ann"}]');
  expect(file.inputs).toEqual([{ orderId: " A ", amountCents: 12 }]);
  expect(file.ignoredColumns).toEqual(["clerk"]);
});

test("rows need not be objects", async () => {
  expect((await read('["a", 12]', z.string())).inputs).toEqual(["a", "12"]);
  expect((await read("[1]\n[2, 3]\n", z.array(z.int()), "rows.jsonl")).inputs).toEqual([[1], [2, 3]]);
});

test("a key named __proto__ is data", async () => {
  const { inputs } = await read('[{"__proto__": {"admin": true}}]', z.unknown());
  expect(JSON.stringify(inputs)).toBe('[{"__proto__":{"admin":true}}]');
});

test("any JSON comes through unchanged when the schema takes it", async () => {
  const values = fc.sample(fc.jsonValue({ maxDepth: 3, stringUnit: "binary" }), { numRuns: 500, seed: 1 });
  const small = (_key: string, value: unknown) => (typeof value === "number" ? value % 1e9 : value);
  const text = JSON.stringify(
    values.map((value) => ({ value })),
    small,
    1,
  );
  for (const value of [z.unknown(), z.json()]) {
    expect(canonical((await read(text, z.object({ value }))).inputs)).toBe(canonical(JSON.parse(text)));
  }
});

test("JSON Lines are checked past a broken line", async () => {
  const message = await refusal(`{"orderId": "A\n${LINES[0]}\n{"orderId": "B"}\n7\n`);
  expect(message.split("\n").slice(1)).toEqual([
    expect.stringContaining("line 1: not valid JSON"),
    '  rows.csv, line 3, field "amountCents": is missing',
    "  rows.csv, line 4: expected a JSON object, found 7",
  ]);
});

test.each([
  ['[{"orderId": "A",\n"orderId": "B"}]', 'line 2: the key "orderId" is given twice'],
  ['[{"orderId": "A", "orderId": "A"}]', 'the key "orderId" is given twice'],
  ['{"orderId": "A", "orderId": "B"}', 'the key "orderId" is given twice'],
  ['[{"orderId": "A", "order_id": "B"}]', '"orderId" already gives orderId'],
  ['[{"orderId": "A", "amountCents": 1, "notes": "x"}]', 'field "notes": is not a field; did you mean note?'],
  ['[{"orderId": 9.0072e15, "amountCents": 1}]', "may have lost digits"],
  [`[${LINES[0]},\n${LINES[1]}`, "line 2: not valid JSON at the end of the file: expected ','"],
  [`[${LINES[0]},\n]`, 'line 2: not valid JSON near "]": unexpected token'],
  [`[${LINES[0]}]\nmore`, 'line 2: not valid JSON near "more": expected a value'],
  [`[${LINES[0]}]\n7`, "line 2: expected an array of rows or an object"],
  ['[{"orderId":\nt\n}\n]', 'line 2: not valid JSON near "t"'],
  ['[{"orderId": "A\n}\n]', "line 1: not valid JSON"],
  [JSON.stringify({ paid: ROWS, unpaid: ROWS }), 'both "paid" and "unpaid" hold rows'],
  [JSON.stringify({ ...ROWS[1], history: ROWS }), 'could be one row, or the rows in "history"'],
])("%s is refused", async (content, cause) => {
  expect(await refusal(content)).toContain(cause);
});

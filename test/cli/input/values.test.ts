import { expect, test } from "vitest";
import { z } from "zod";
import { read, refusal } from "./files.ts";

const column = (...cells: string[]) =>
  `id,value\n${cells.map((cell, index) => `${index},"${cell.replaceAll('"', '""')}"\n`).join("")}`;
const of = (value: z.ZodType) => z.object({ value });
const Either = z.union([z.string(), z.number()]);

test.each<[string, unknown, z.ZodType]>([
  ["00123", "00123", z.string()],
  ["NULL", null, z.string().nullable()],
  ["\\N", null, z.string().nullable()],
  ["Null", "Null", z.string().nullable()],
  ["-12", -12, z.int()],
  ["12.00", 12, z.number().int()],
  ["1,234,567", 1234567, z.int()],
  ["12,5", 12.5, z.number()],
  ["0.125", 0.125, z.number()],
  ["1.234,5", 1234.5, z.number()],
  ["1,234.5", 1234.5, z.number()],
  ["1\u00a0234,5", 1234.5, z.number()],
  ["1e-3", 0.001, z.number()],
  ["TRUE", true, z.boolean()],
  ["false", false, z.coerce.boolean()],
  ["Refund", "refund", z.enum(["refund", "credit"])],
  ["2", 2, z.literal([1, 2])],
  ["12", 12, Either],
  ["012", "012", Either],
  ["9007199254740993", "9007199254740993", Either],
  ["all", "all", z.union([z.int(), z.literal("all")])],
  ["", undefined, z.int().optional()],
  ["", undefined, z.int().default(5)],
  ["", null, z.int().nullable()],
  ["NULL", null, z.int().nullable()],
  ["abc", "abc", z.string().transform((text) => text.length)],
  ["2024-03-01 00:00:00", "2024-03-01", z.iso.date()],
  ["31/01/2024", "2024-01-31", z.iso.date()],
  ["1/31/2024", "2024-01-31", z.string().date()],
  ["March 1, 2024", "2024-03-01", z.iso.date()],
  ["2024-03-01 9:30 PM UTC", "2024-03-01T21:30:00Z", z.iso.datetime()],
  ["2024-03-01T09:30:00+01:00", "2024-03-01T09:30:00+01:00", z.coerce.date()],
  ['[9007199254740993, "b"]', ["9007199254740993", "b"], z.array(z.string())],
  ['{"n": [1, true]}', { n: [1, true] }, z.object({ n: z.tuple([z.int(), z.boolean()]) })],
])("the cell %j becomes %j", async (cell, value, schema) => {
  expect((await read(column(cell), of(schema))).inputs).toEqual([{ value }]);
});

test.each<[string, string, z.ZodType]>([
  ["1.234", "write 1234 or 1.2340", z.number()],
  ["1,234", "write 1234 or 1.2340", z.number()],
  ["1.000", "could have thousands or decimals", z.int()],
  ["12.5", "is not a whole number", z.int()],
  ["1.00000000000000000001", "more digits than a number can hold", z.int()],
  ["9007199254740993", "too large for a number", z.number()],
  ["9.0072E+15", "a spreadsheet has rounded", z.string()],
  ["1.23457E+11", "a spreadsheet has rounded", z.int()],
  ["0x10", "is not a number", z.int()],
  ["$5", "is not a number", z.number()],
  ["-5", "(found -5)", z.int().positive()],
  ["maybe", "expected true or false", z.boolean()],
  ["debit", 'expected "refund" or "credit"', z.enum(["refund", "credit"])],
  ["01/02/2024", "write 2024-01-02 or 2024-02-01", z.iso.date()],
  ["01/02/2024", "either of two days", z.coerce.date()],
  ["2024-02-30", "not a day in the calendar", z.iso.date()],
  ["2024-03-01 09:30", "needs a time and a zone", z.iso.datetime()],
  ["2024-03-01 09:30", "needs a time and a zone", z.coerce.date()],
  ["a, b", "expected a JSON array", z.array(z.string())],
])("the cell %j is refused: %s", async (cell, cause, schema) => {
  const message = await refusal(column(cell), of(schema));
  expect(message).toContain("has 1 problem");
  expect(message).toContain('line 2, column 2 ("value"): ');
  expect(message).toContain(cause);
});

test("the rest of a column settles what 1.234 means, wherever it comes", async () => {
  expect((await read(column("1.234", "2.5"), of(z.number()))).inputs).toEqual([{ value: 1.234 }, { value: 2.5 }]);
  expect((await read(column("2,5", "1,234"), of(z.number()))).inputs).toEqual([{ value: 2.5 }, { value: 1.234 }]);
  expect(await refusal(column("2,5", "1.234"), of(z.number()))).toContain("line 3");
  expect(await refusal(column("2,5", "2.5", "1.234"), of(z.number()))).toContain("line 4");
});

test("each row of a discriminated union is typed by its own branch", async () => {
  const schema = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("pay"), value: z.int() }),
    z.object({ kind: z.literal("say"), value: z.string(), loud: z.boolean() }),
  ]);
  expect((await read("kind,value,loud\npay,07,\nsay,07,yes\n", schema)).inputs).toEqual([
    { kind: "pay", value: 7 },
    { kind: "say", value: "07", loud: true },
  ]);
  const message = await refusal("kind,value\npay,x\nsing,1\n", schema);
  expect(message).toContain('line 2, column 2 ("value"): "x" is not a number');
  expect(message).toContain('line 3, column 1 ("kind"): expected "pay" or "say"');
});

test("a refinement that fails or throws is a problem of its row", async () => {
  const schema = of(z.string().refine((text) => JSON.parse(text) === 1, "must be one"));
  const message = await refusal(column("2", "{"), schema);
  expect(message).toContain('line 2, column 2 ("value"): must be one (found "2")');
  expect(message).toMatch(/line 3: .*JSON/);
});

import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Refund, read, refusal } from "./files.ts";

const TEXT = "orderId,amountCents,note\n007,1250,Zoë’s €5\n9007199254740993,300,\n";
const INPUTS = [
  { orderId: "007", amountCents: 1250, note: "Zoë’s €5" },
  { orderId: "9007199254740993", amountCents: 300 },
];
const windows1252 = (text: string) => Buffer.from(text.replace("’", "\x92").replace("€", "\x80"), "latin1");

describe("a table as people save it", () => {
  test.each<[string, string | Buffer]>([
    ["UTF-8", TEXT],
    ["a byte-order mark", `\ufeff${TEXT}`],
    ["UTF-16 with tabs", Buffer.from(`\ufeff${TEXT.replaceAll(",", "\t")}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
    ["semicolons", TEXT.replaceAll(",", ";")],
    ["a sep= line", `sep=^\r\n${TEXT.replaceAll(",", "^")}`],
    ["CRLF", TEXT.replaceAll("\n", "\r\n")],
    ["CR", TEXT.replaceAll("\n", "\r")],
    ["no last line end", TEXT.trimEnd()],
    ["blank rows", `\n,,\n${TEXT.replaceAll("\n", "\n\n , ,\n")}`],
    ["a title", `Refunds, March;;\n\n${TEXT.replaceAll(",", ";")}`],
    ["other header spellings", TEXT.replace("orderId,amountCents,note", "Order ID,amount_cents, NOTE")],
    ["a wrapped heading", TEXT.replace("orderId", '"Order\nID"')],
    ["padded cells", TEXT.replaceAll(",", " , ").replace("007", ' "007"')],
    ["trailing empty columns", TEXT.replaceAll("\n", ",,\n")],
    ["a comma after each row but not the header", TEXT.replaceAll("\n", ",\n").replace("note,", "note")],
    ["short rows", TEXT.replace("300,", "300")],
    ["formulas that keep zeros", TEXT.replace("007", '="007"')],
    ["two files joined", TEXT.replace("\n9007", "\n\ufefforderId,amountCents,note\n9007")],
  ])("is read the same with %s", async (_form, content) => {
    expect((await read(content)).inputs).toEqual(INPUTS);
  });

  test("lines are the file's own, past titles, blanks and cells of several lines", async () => {
    const file = await read('Refunds\r\n\r\norderId,amountCents,note\r\nA,1,"x\r\ny"\r\n\r\nB,2,5" disk\r\n');
    expect(file.lines).toEqual([4, 7]);
    expect(file.inputs).toMatchObject([{ note: "x\ny" }, { note: '5" disk' }]);
    expect(file.notes).toEqual(["The header is on line 3; what is above it was skipped."]);
  });

  test("characters and line ends that straddle two reads survive", async () => {
    const note = "€😀é".repeat(5);
    const file = await read(`orderId,amountCents,note\r\n${`AB,1,${note}\r\n`.repeat(21_000).replace("AB", "ABC")}`);
    expect(new Set(file.inputs.map((input) => Refund.parse(input).note))).toEqual(new Set([note]));
    expect(file.lines.at(-1)).toBe(21_001);
  });

  test("another encoding is refused with its line, however late, and is read once it is named", async () => {
    const late = windows1252(`orderId,amountCents,note\n${`A,1,${"x".repeat(999)}\n`.repeat(400)}B,2,é€\n`);
    expect(await refusal(late)).toMatch(/line 402: this line is not UTF-8 text; .* --encoding/);
    const inputsAs = async (bytes: Buffer, encoding: string) =>
      (await read(bytes, Refund, "a.csv", { encoding })).inputs;
    expect((await inputsAs(late, "windows-1252")).at(-1)).toMatchObject({ note: "é€" });
    const polish = Buffer.from("orderId,amountCents\n\xa3\xf3d\x9f,1\n", "latin1");
    expect(await inputsAs(polish, "windows-1250")).toEqual([{ orderId: "Łódź", amountCents: 1 }]);
    expect(await inputsAs(Buffer.from(TEXT, "utf16le"), "utf-16le")).toEqual(INPUTS);
    expect(await inputsAs(Buffer.from(`\ufeff${TEXT}`), "windows-1252")).toEqual(INPUTS);
  });

  test("a header alone has no rows", async () => {
    expect((await read("orderId,amountCents\n")).count).toBe(0);
  });
});

describe("a header", () => {
  test("may have extra columns, which are listed", async () => {
    const file = await read(",orderId,amountCents,Clerk\n0,A,1,Ann\n");
    expect(file.inputs).toEqual([{ orderId: "A", amountCents: 1 }]);
    expect(file.ignoredColumns).toEqual(["Clerk", "column 1"]);
  });

  test("that lacks a required column is one problem", async () => {
    expect(await refusal("orderId,total\nA,1\nB,2\n")).toBe(
      "rows.csv has 1 problem, so no mission was started:\n" +
        '  rows.csv, line 1: there is no column for amountCents; the header has "orderId", "total"',
    );
  });

  test.each<[string, string, z.ZodType]>([
    ["orderId,amountCents,ntoe", 'column 3 ("ntoe"): is not a field; did you mean note?', Refund],
    ["orderId,amountCents,order_id", 'column 3 ("order_id"): repeats column 1 ("orderId")', Refund],
    ["id,orderId,amountCents,ID", 'column 4 ("ID"): repeats column 1 ("id")', Refund],
    ["orderId,amountCents,clerk", 'column 3 ("clerk"): is not a field of the mission', Refund.strict()],
    ["a,b", "no column is one of the fields orderId, amountCents, note", Refund.partial()],
    ["to,to.city", 'column 2 ("to.city"): repeats column 1', z.object({ to: z.object({ city: z.string() }) })],
    ["id,tags.0", "did you mean tags?", z.object({ tags: z.array(z.string()).optional() })],
  ])("%s is refused", async (header, cause, schema) => {
    expect(await refusal(`${header}\n`, schema)).toContain(cause);
  });

  test("reaches into objects with dots", async () => {
    const Place = z.object({ city: z.string(), floor: z.int().optional() });
    const schema = z.object({ to: Place, from: Place.optional(), limits: z.record(z.string(), z.int()).optional() });
    expect((await read("to.city,To Floor,from.city,limits.Day\nOslo,3,,\nRome,,Bern,5\n", schema)).inputs).toEqual([
      { to: { city: "Oslo", floor: 3 } },
      { to: { city: "Rome" }, from: { city: "Bern" }, limits: { Day: 5 } },
    ]);
    expect(await refusal("to.city,to.flor\nOslo,3\n", schema)).toContain("did you mean to.floor?");
    expect(await refusal("to.floor\n3\n", schema)).toContain("there is no column for to.city");
  });

  test("is kept as written when the schema takes any key", async () => {
    expect((await read("id;Full Name;n\n1;Ann;07\n", z.record(z.string(), z.string()))).inputs).toEqual([
      { "Full Name": "Ann", n: "07" },
    ]);
  });
});

describe("a table that could be misread", () => {
  const HEADER = "orderId,amountCents,note\n";

  test.each<[string, string | Buffer, string]>([
    ["a cell past the header", `${HEADER}A,1,late, broken\n`, 'line 2, column 4: "broken" has no header'],
    [
      "an unquoted 1,250",
      `${HEADER}A,5,\nB,1,250,\n`,
      'line 3, column 2: the row has more cells than the header, so "1,250"',
    ],
    ["a quote left open", `${HEADER}A,1,\nB,2,"oops\nC,3,\n`, "line 3, column 3: a quote opens here and is not closed"],
    ["a quote that swallows rows", `${HEADER}A,1,"oops\nB,2,\nC,3,"fine"\n`, "line 2, column 3: a quote opens here"],
    ["a row above the header", `A,1,x\n${HEADER}B,2,y\n`, "line 1: this could be a row"],
    ["an empty required cell", `${HEADER},1,\n`, 'line 2, column 1 ("orderId"): is empty'],
    [
      "two encodings",
      Buffer.concat([Buffer.from(`${HEADER}A,1,é\n`), windows1252("B,2,é\n")]),
      "line 3: this line is not UTF-8",
    ],
    ["Windows-1251", Buffer.from(`${HEADER}A,1,\xc8\xe2\xe0\xed\n`, "latin1"), "line 2: this line is not UTF-8"],
    ["a zero byte", `${HEADER}A,1,x\0\n`, "line 2: this line is not UTF-8"],
  ])("is refused for %s", async (_fault, content, cause) => {
    expect(await refusal(content)).toContain(cause);
  });
});

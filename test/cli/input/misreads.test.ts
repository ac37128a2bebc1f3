// Ordinary exports that would pay the wrong account or the wrong amount if they were read as they stand.
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { z } from "zod";
import { read, refusal } from "./files.ts";

const Payment = z.object({ account: z.string(), amount: z.number(), currency: z.string().default("USD") });
const ROWS = "account,amount\nA,1000.10\nB,2250.20\nC,4000\n";

describe("a row of totals", () => {
  test.each(["Total,7250.30", "Łącznie,7250.3", ",7250.30", 'Total,"7,250.30"'])("%s stops the file", async (last) => {
    expect(await refusal(`${ROWS}${last}\n`, Payment)).toMatch(/line 5: this last row looks like a total.*--last-row/);
    expect((await read(`${ROWS}${last}\n`, Payment, "a", { lastRow: "total" })).count).toBe(3);
  });

  test("runs once the user says that it is data, and only a total is ever skipped", async () => {
    expect((await read(`${ROWS}D,7250.30\n`, Payment, "a", { lastRow: "data" })).count).toBe(4);
    expect((await read(`${ROWS}D,5\n`, Payment, "a", { lastRow: "total" })).count).toBe(4);
  });

  test("is not seen in two rows that add up to a third, unless it says so", async () => {
    expect((await read("account,amount\nA,1\nB,2\nC,3\n", Payment)).count).toBe(3);
    expect(await refusal("account,amount\nA,1\nB,2\nTotal,3\n", Payment)).toContain("line 4");
  });

  test("is found in the middle, and in JSON", async () => {
    expect(await refusal(`${ROWS}Subtotal,7250.30\nD,1\n`, Payment)).toContain("line 5: this row is a total");
    const rows = [1, 2, 4, 7].map((amount) => JSON.stringify({ account: "A", amount }));
    expect(await refusal(rows.join("\n"), Payment)).toContain("line 4: this last row");
  });
});

describe("a column that no field takes", () => {
  test.each(["Currency code", "payment_currency", "CURRENCYCODE", "Curency"])("%s stops the file", async (name) => {
    expect(await refusal(`account,amount,${name}\nA,1,JPY\n`, Payment)).toContain("did you mean currency?");
    const json = JSON.stringify([{ account: "A", amount: 1, [name]: "JPY" }]);
    expect(await refusal(json, Payment)).toContain("did you mean currency?");
    expect(await refusal(json, Payment.loose())).toContain("did you mean currency?");
    expect((await read(json, Payment, "a", { ignoreColumn: [name] })).count).toBe(1);
  });

  test("stops the file if it holds the field's values, whatever it is called", async () => {
    const text = "account,amount,Ccy\nA,1,JPY\nB,5,usd\n";
    expect(await refusal(text, Payment)).toContain('line 3, column 3 ("Ccy"): is not a field; did you mean currency?');
    expect((await read(text, Payment, "a", { ignoreColumn: ["ccy"] })).count).toBe(2);
  });

  test("is ignored if it resembles only a field that is filled, or none", async () => {
    const file = await read("account,amount,currency,Currency name,Account owner\nA,1,JPY,Yen,Ann\n", Payment);
    expect(file.ignoredColumns).toEqual(["Currency name", "Account owner"]);
  });
});

describe("a cell with no value in it", () => {
  test("NULL leaves an optional field out, and is refused in a required one", async () => {
    expect((await read("account,amount,currency\nA,1,NULL\n", Payment)).inputs).toEqual([{ account: "A", amount: 1 }]);
    expect(await refusal("account,amount\nNULL,1\n", Payment)).toContain("is NULL, and the field is required");
  });

  test("a spreadsheet's error is no account", async () => {
    expect(await refusal("account,amount\n#N/A,1\n", Payment)).toContain("is a spreadsheet's error");
  });
});

describe("a workbook", () => {
  const HEADER = ["account", "amount", "currency"];
  const workbook = (...sheets: [string, unknown[][]][]) =>
    writeWorkbook(sheets.map(([sheet, data]) => ({ sheet, data })) as never).toBuffer();
  async function withCell(xml: string) {
    const parts = unzipSync(await workbook(["Pay", [HEADER, ["A", 1, 777]]]));
    const sheet = "xl/worksheets/sheet1.xml";
    parts[sheet] = strToU8(strFromU8(parts[sheet] ?? new Uint8Array()).replace(/<c r="C2".*?<\/c>/, xml));
    return Buffer.from(zipSync(parts));
  }

  test("gives the rows that its CSV gives, with the sheet's row numbers", async () => {
    const day = { value: new Date("2026-02-01"), type: Date, format: "dd/mm/yyyy" };
    const rows = [["March"], [], [...HEADER, "due"], ["007", 1.234, "JPY", day], [12, 0.1 + 0.2, null, day]];
    const schema = Payment.extend({ due: z.iso.date() });
    const file = await read(await workbook(["Notes", [["Read me"]]], ["Pay", rows]), schema);
    const csv = await read("account,amount,currency,due\n007,1.234,JPY,2026-02-01\n12,0.3,,2026-02-01\n", schema);
    expect([file.inputs, file.hashes, file.lines]).toEqual([csv.inputs, csv.hashes, [4, 5]]);
  });

  test("with two sheets that fit needs one named", async () => {
    const both = await workbook(["May", [HEADER, ["A", 1]]], ["June", [HEADER, ["B", 2]]]);
    expect(await refusal(both, Payment)).toContain('has the sheets "May", "June"; name one with --sheet');
    expect((await read(both, Payment, "a", { sheet: "June" })).inputs).toEqual([{ account: "B", amount: 2 }]);
  });

  test("is refused where a cell is not what the sheet shows", async () => {
    const refusalOf = async (cell: unknown) => refusal(await workbook(["Pay", [HEADER, [cell, 1]]]), Payment);
    expect(await refusalOf(4111111111111111)).toContain("a spreadsheet has rounded");
    expect(await refusalOf({ value: 123, type: Number, format: "00000" })).toContain("with leading zeros");
    expect(await refusal(await withCell('<c r="C2" t="e"><v>#REF!</v></c>'), Payment)).toContain('"#REF!" is a');
    expect(await refusal(await withCell('<c r="C2"><f>A1</f><v></v></c>'), Payment)).toContain("no value in cell C2");
  });
});

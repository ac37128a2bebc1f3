// The reader behind `pawl run --input`: a CSV, JSON or JSON Lines file as one checked input for each mission.
import type { z } from "zod";
import { type Json, parse } from "../../schemas/json.ts";
import { checkRows } from "./check.ts";
import { readRawRows } from "./format.ts";
import { Report } from "./report.ts";
import { Spool } from "./spool.ts";
import { readText } from "./text.ts";

export interface Row {
  id: string;
  /** What the schema takes, not what it gives: its defaults and transforms have not been applied. */
  input: Json;
  /** The line on which the row starts. */
  line: number;
}

export interface InputFile {
  /** Zero for a header alone or an empty array. */
  count: number;
  /** Columns and JSON keys that the schema does not know, safe to print. */
  ignoredColumns: string[];
  /** Sentences on what the reader assumed or skipped, safe to print. */
  notes: string[];
  /** The rows as they were checked, in the file's order. It may be called any number of times before `close`. */
  rows(): AsyncIterable<Row>;
  close(): void;
}

/** Checks the whole file, or standard input for `-`, and throws one `InputError` that lists what is wrong with it. */
export async function openInput(
  path: string,
  schema: z.ZodType,
  options: { onProgress?(rowsChecked: number): void } = {},
): Promise<InputFile> {
  const report = new Report(path === "-" ? "standard input" : path);
  const text = readText(path, report);
  const spool = new Spool();
  try {
    await checkRows(await readRawRows(path, text, schema, report), schema, { ...options, spool, report });
  } catch (error) {
    spool.close();
    throw error;
  } finally {
    await text.return();
  }
  return {
    count: spool.count,
    ignoredColumns: [...report.ignoredColumns],
    notes: [...report.notes],
    async *rows() {
      for (const { id, input, line } of spool.rows()) yield { id, input: parse(input), line };
    },
    close: () => spool.close(),
  };
}

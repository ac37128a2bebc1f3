// Writes a file and reads it the way `pawl run` does.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { expect, onTestFinished } from "vitest";
import { z } from "zod";
import { type InputFile, type InputRow, openInput } from "../../../cli/input/rows.ts";
import { InputError } from "../../../schemas/errors.ts";

export const Refund = z.object({ orderId: z.string(), amountCents: z.int().positive(), note: z.string().optional() });

export function save(content: string | Buffer, name = "rows.csv"): string {
  const folder = mkdtempSync(join(tmpdir(), "pawl-input-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export async function collect(file: InputFile): Promise<InputRow[]> {
  const rows = [];
  for await (const row of file.rows()) rows.push(row);
  return rows;
}

export async function read(content: string | Buffer, schema: z.ZodType = Refund, name?: string, options = {}) {
  const file = await openInput(save(content, name), schema, options);
  const rows = await collect(file);
  file.close();
  return {
    ...file,
    inputs: rows.map(({ input }) => input),
    ids: rows.map(({ id }) => id),
    hashes: rows.map(({ inputHash }) => inputHash),
    lines: rows.map(({ line }) => line),
  };
}

/** The message with which the file is refused, without the temporary folder. */
export async function refusal(content: string | Buffer, schema: z.ZodType = Refund, name?: string, options = {}) {
  const path = save(content, name);
  const outcome: unknown = await openInput(path, schema, options).catch((error: unknown) => error);
  expect(outcome).toBeInstanceOf(InputError);
  return (outcome as InputError).message.replaceAll(dirname(path) + sep, "");
}

// The missions of one run: the rows of a file, or those that the log has left unfinished.
import type { z } from "zod";
import { counted, figure } from "../../infra/pages/figures.ts";
import { InputError } from "../../schemas/errors.ts";
import type { Client } from "../../sdk/client.ts";
import type { Colony } from "../../sdk/colony.ts";
import { Starter, type StartOptions } from "../../sdk/starting.ts";
import { type InputFile, openInput } from "../input/rows.ts";
import { Progress } from "../progress.ts";
import { remark } from "../terminal.ts";

export interface Batch {
  count: number;
  /** In the same order each time. */
  missions(): AsyncIterable<{ id: string; start(): Promise<unknown> }>;
}

type NamedFile = InputFile & { name: string };

const MAX_LISTED = 20;

export async function readInput(path: string, schema: z.ZodType): Promise<NamedFile> {
  const name = path === "-" ? "standard input" : path;
  let checked = 0;
  const progress = new Progress(() => `Checking ${name}: ${counted(checked, "row")}`);
  const onProgress = (rows: number) => {
    checked = rows;
    progress.tick();
  };
  const input = await openInput(path, schema, { onProgress }).finally(() => progress.stop());
  for (const note of input.notes) remark(note);
  if (input.ignoredColumns.length > 0) {
    remark(`${name}: ignored, as the input's schema has no such field: ${input.ignoredColumns.join(", ")}`);
  }
  return { ...input, name };
}

/** Throws if any row cannot start, above all one whose id the log knows with other input. */
export async function fileBatch(
  client: Client,
  colony: Colony,
  file: NamedFile,
  { plan, by, priority }: StartOptions,
): Promise<Batch> {
  const starter = new Starter(client, colony);
  const problems: string[] = [];
  let [checked, known, refused] = [0, 0, 0];
  const progress = new Progress(() => `Comparing ${file.name} with the log: ${counted(checked, "row")}`);
  for await (const { id, input, line } of file.rows()) {
    try {
      if (starter.started(id, input, plan)) known++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (refused++ < MAX_LISTED) problems.push(`  ${file.name}, line ${line}: ${error.message}`);
    }
    checked++;
    progress.tick();
  }
  progress.stop();
  if (refused > MAX_LISTED) problems.push(`  and ${refused - MAX_LISTED} more`);
  if (refused > 0)
    throw new InputError(`${counted(refused, "row")} cannot start, so none did.\n${problems.join("\n")}`);
  if (known > 0) remark(`The log already has ${figure(known)} of ${counted(file.count, "mission")}.`);
  return {
    count: file.count,
    async *missions() {
      for await (const { id, input } of file.rows())
        yield { id, start: () => starter.start(input, { id, plan, by, priority }) };
    },
  };
}

export function unfinishedBatch(client: Client): Batch {
  const ids = client.views.flatMap((view) => [...view.unfinished.scan()]);
  return {
    count: ids.length,
    async *missions() {
      for (const id of ids) yield { id, start: async () => {} };
    },
  };
}

// Writes a cut of a log as a bundle. The file gets its name only once it is whole and on disk.
import { randomUUID } from "node:crypto";
import { open, rename, rm, stat, writeFile } from "node:fs/promises";
import type { Log } from "../../../infra/log/port.ts";
import { InputError, LogError, messageOf } from "../../../schemas/errors.ts";
import { type Extent, pagesOf } from "../audit/places.ts";
import { BUNDLE_FORMAT, type Header, Label, lineOf, parseLine } from "./format.ts";
import { firstLine } from "./lines.ts";

export interface Writing {
  head: string;
  cut: Extent[];
  onRecords(count: number): void;
}

/** Whether there is a bundle at `path`. Throws an InputError if anything else is there that would be lost. */
export async function holdsBundle(path: string): Promise<boolean> {
  const found = await stat(path).catch(() => undefined);
  if (!found || (found.isFile() && found.size === 0)) return false;
  const file = found.isFile() ? await open(path).catch(() => undefined) : undefined;
  const line = file && (await firstLine(file).finally(() => file.close()));
  if (line && parseLine(Label, line.text)) return true;
  throw new InputError(`${path} is there already, and is not a bundle. Give another name.`);
}

export async function writeBundle(log: Log, path: string, { head, cut, onRecords }: Writing): Promise<void> {
  const partitions = Math.max(...cut.map(({ partition }) => partition)) + 1;
  const header: Header = { pawl: "bundle", format: BUNDLE_FORMAT, partitions, head };
  async function* text(): AsyncGenerator<string> {
    yield `${JSON.stringify(header)}\n`;
    for (const place of cut) {
      for await (const page of pagesOf(log, place)) {
        yield page.map((record) => lineOf(place, record)).join("");
        onRecords(page.length);
      }
    }
  }
  const draft = `${path}.${randomUUID().slice(0, 8)}.part`;
  try {
    // It holds every input and receipt, so it starts as private as the log's keys.
    await writeFile(draft, text(), { mode: 0o600, flush: true });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    if (error instanceof LogError) throw error;
    throw new InputError(`${path} cannot be written: ${messageOf(error).replace(/, \w+ '.*/s, "")}.`);
  }
}

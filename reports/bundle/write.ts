// Writes a cut of a log as a bundle. The file gets its name only once it is whole and on disk.
import { randomUUID } from "node:crypto";
import { open, rename, rm, stat, writeFile } from "node:fs/promises";
import type { Log } from "../../infra/log/port.ts";
import { InputError, LogError, messageOf } from "../../schemas/errors.ts";
import { isHead } from "../audit/head.ts";
import { type Extent, pagesOf } from "../audit/places.ts";
import { BUNDLE_FORMAT, Header, lineOf, parseLine } from "./format.ts";
import { firstLine } from "./lines.ts";

export interface Writing {
  head: string;
  cut: Extent[];
  /** The head of the bundle that may be replaced. */
  replaces: string | undefined;
  onRecords(count: number): void;
}

/** The head of the bundle at `path`, if there is one. Throws an InputError if anything else is there that would be lost. */
export async function headOfBundleAt(path: string): Promise<string | undefined> {
  const found = await stat(path).catch(() => undefined);
  if (!found || (found.isFile() && found.size === 0)) return undefined;
  const file = found.isFile() ? await open(path).catch(() => undefined) : undefined;
  const line = file && (await firstLine(file).finally(() => file.close()));
  const header = line && parseLine(Header, line.text);
  if (header?.format === BUNDLE_FORMAT && isHead(header.head)) return header.head;
  throw new InputError(`${path} is there already, and is not a bundle that this release can read. Give another name.`, {
    code: "file_exists",
  });
}

export async function writeBundle(log: Log, path: string, { head, cut, replaces, onRecords }: Writing): Promise<void> {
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
    if ((await headOfBundleAt(path)) !== replaces) throw new Error("another export has written it meanwhile");
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    if (error instanceof LogError || error instanceof InputError) throw error;
    throw new InputError(`${path} cannot be written: ${messageOf(error).replace(/, \w+ '.*/s, "")}.`);
  }
}

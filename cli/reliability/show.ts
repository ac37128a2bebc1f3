// The three forms of a result: text, JSON and a page.
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { html } from "../../reports/pages/html.ts";
import { textLines } from "../../reports/pages/text.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";
import type { Document } from "../../schemas/pages/document.ts";
import { print, printJson, remark } from "../output/terminal.ts";

export interface ShowFlags {
  json?: boolean;
  html?: string;
}

/** Every page that Pawl writes has this line. */
const PAGE_MARK = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;
const LARGEST_PAGE_BYTES = 100_000_000;

export function show(result: unknown, document: Document, flags: ShowFlags): void {
  if (flags.json) printJson(result);
  else for (const line of textLines(document)) print(line);
  if (flags.html === undefined) return;
  try {
    if (holdsOtherFile(flags.html)) throw new Error("another file is there already. Give another name.");
    mkdirSync(dirname(flags.html), { recursive: true });
    writeFileSync(flags.html, html(document));
  } catch (error) {
    throw new InputError(`${flags.html}: the page cannot be written: ${messageOf(error)}`);
  }
  remark(`Wrote ${flags.html}`);
}

/** Whether writing to `path` would destroy something other than an earlier page. */
function holdsOtherFile(path: string): boolean {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isFile() || found.size === 0) return false;
  if (found.size > LARGEST_PAGE_BYTES) return true;
  const text = readFileSync(path, "utf8");
  return !(text.startsWith("<!doctype html>") && text.includes(PAGE_MARK));
}

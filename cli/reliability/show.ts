// The three forms of a result: text, JSON and a page.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Document } from "../../infra/pages/document.ts";
import { html } from "../../infra/pages/html.ts";
import { textLines } from "../../infra/pages/text.ts";
import { InputError, messageOf } from "../../schemas/errors.ts";
import { print, printJson, remark } from "../terminal.ts";

export interface ShowFlags {
  json?: boolean;
  html?: string;
}

export function show(result: unknown, document: Document, flags: ShowFlags): void {
  if (flags.json) printJson(result);
  else for (const line of textLines(document)) print(line);
  if (flags.html === undefined) return;
  try {
    mkdirSync(dirname(flags.html), { recursive: true });
    writeFileSync(flags.html, html(document));
  } catch (error) {
    throw new InputError(`${flags.html}: the page cannot be written: ${messageOf(error)}`);
  }
  remark(`Wrote ${flags.html}`);
}

// Two rows with the same input may still be two requests, told apart only by a column that the schema ignores, such as
// a ticket number. A fingerprint keeps enough of those cells to compare them later, and not their text.
import { hash } from "node:crypto";
import { MAX_IGNORED_COLUMNS } from "./limits.ts";

/** A short hash of each cell, under a short hash of its column's name. The id counts as such a cell. */
export type Fingerprint = Record<string, string>;

export function fingerprintOf(inputHash: string, cells: [name: string, text: string][]): Fingerprint {
  const kept = cells.slice(0, MAX_IGNORED_COLUMNS);
  return Object.fromEntries(kept.map(([name, text]) => [columnKey(name), cellHash(inputHash, text)]));
}

/** `inputHash` is mixed in, so that nobody can tell which other rows share the value. */
export function cellHash(inputHash: string, text: string): string {
  return shortHash(inputHash + text.trim());
}

export function columnKey(name: string): string {
  return shortHash(name.trim().toLowerCase());
}

/** Rows agree unless each has a value that the other lacks. So a column can be added, dropped, renamed or filled in. */
export function agree(first: Fingerprint, second: Fingerprint): boolean {
  const [left, right] = [Object.values(first), Object.values(second)];
  return left.every((value) => right.includes(value)) || right.every((value) => left.includes(value));
}

function shortHash(text: string): string {
  return hash("sha256", text, "base64url").slice(0, 6);
}

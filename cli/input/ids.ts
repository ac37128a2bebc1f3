// A row's mission id. A rerun knows finished missions by it, so a change to how it is derived would repeat their effects.
import { hash } from "node:crypto";
import { MAX_ID_CHARACTERS } from "./limits.ts";
import { quote } from "./report.ts";
import { noFindings } from "./values/findings.ts";
import { isNullCell, type Raw } from "./values/raw.ts";
import { toText } from "./values/scalars.ts";

// 96 bits: two different rows with one hash would trade ids when the file is reordered.
const HASH_CHARACTERS = 24;

export function derivedId(canonicalInput: string): string {
  return `row-${hash("sha256", canonicalInput).slice(0, HASH_CHARACTERS)}`;
}

/** The hash that a derived id was made from, if `id` is one. */
export function inputHashOf(id: string): string | undefined {
  return /^(row-[0-9a-f]{24})(-\d+)?$/.exec(id)?.[1];
}

/** The id is empty if the row has none. */
export function readId(raw: Raw): { id: string } | { cause: string } {
  if (raw === null || isNullCell(raw)) return { id: "" };
  const found = noFindings();
  const id = toText(raw, [], found)?.trim() ?? "";
  const [problem] = found.problems;
  if (problem) return problem;
  if (id.length > MAX_ID_CHARACTERS)
    return { cause: `the id ${quote(id)} is over ${MAX_ID_CHARACTERS} characters long` };
  if (/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/u.test(id)) {
    return { cause: `the id ${quote(id)} has a control character; remove it` };
  }
  return { id };
}

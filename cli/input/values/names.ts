// Matches the names that people give columns and keys to the names of a schema's fields.

/** Words that say what kind of value a field holds, and not which one. */
const COMMON_WORDS = new Set(["id", "code", "name", "number", "no", "type", "date", "at", "is", "of", "value", "cent"]);

export function isSameName(left: string, right: string): boolean {
  return left === right || (fold(left) !== "" && fold(left) === fold(right));
}

/** Returns a look-up that ignores case, spacing and punctuation, unless they are all that tells two fields apart. */
export function matcherFor(names: readonly string[]): (given: string) => string | undefined {
  const exact = new Set(names);
  const folded = new Map<string, string | undefined>();
  for (const name of names) folded.set(fold(name), folded.has(fold(name)) ? undefined : name);
  folded.delete("");
  return (given) => (exact.has(given) ? given : folded.get(fold(given)));
}

/** `Currency code`, `Payment currency` and `curency` all look meant for `currency`, and `tags[0]` for `tags`. */
export function looksMeantFor(given: string, field: string): boolean {
  if (looksLikeTypo(given, field)) return true;
  // address2 is a neighbour of address1, so digits stay part of their word.
  const [givenWords, fieldWords] = [wordsOf(given), wordsOf(field)];
  const telling = fieldWords.filter((word) => !COMMON_WORDS.has(word));
  const wanted = telling.length > 0 ? telling : fieldWords;
  const isAmong = (words: string[]) => (word: string) => words.some((other) => looksLikeTypo(word, other));
  if (wanted.length > 0 && wanted.every(isAmong(givenWords))) return true;
  if (givenWords.some((word) => !COMMON_WORDS.has(word)) && givenWords.every(isAmong(fieldWords))) return true;
  // In CURRENCYCODE nothing marks where a word ends.
  return fold(given).startsWith(fold(field)) && COMMON_WORDS.has(fold(given).slice(fold(field).length));
}

function wordsOf(name: string): string[] {
  const words = name.slice(0, 200).split(/[^\p{L}\p{M}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u);
  return words.map((word) => fold(word).replace(/(?<=...)s$/, "")).filter(Boolean);
}

function looksLikeTypo(given: string, name: string): boolean {
  const [typed, meant] = [fold(given), fold(name)];
  if (typed === meant) return true;
  const length = Math.max(typed.length, meant.length);
  const allowed = length >= 8 ? 2 : 1;
  if (length < 4 || Math.abs(typed.length - meant.length) > allowed) return false;
  // address2 is a neighbour of address1, not a slip.
  if (typed.replace(/\d+$/, "") === meant.replace(/\d+$/, "")) return false;
  return isWithinEdits(typed, meant, allowed);
}

function fold(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "");
}

/** An edit adds, drops or changes one letter, or swaps two neighbours. */
function isWithinEdits(left: string, right: string, edits: number): boolean {
  if (left === right) return true;
  if (edits === 0) return false;
  let same = 0;
  while (left[same] === right[same]) same++;
  const skipping = (fromLeft: number, fromRight: number) =>
    isWithinEdits(left.slice(same + fromLeft), right.slice(same + fromRight), edits - 1);
  const swapped = left[same] === right[same + 1] && left[same + 1] === right[same];
  return skipping(1, 1) || skipping(1, 0) || skipping(0, 1) || (swapped && skipping(2, 2));
}

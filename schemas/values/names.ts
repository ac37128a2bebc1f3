// Compares people's names. A name is stored as it was given, so only the comparison ignores how it was typed.

/** Whether two names differ at most in case, spacing, invisible characters or Unicode form. */
export function samePerson(first: string, second: string): boolean {
  return comparable(first) === comparable(second);
}

export function isBlankName(name: string): boolean {
  return comparable(name) === "";
}

function comparable(name: string): string {
  const visible = name.normalize("NFKD").replace(/[\s\p{Cc}\p{Default_Ignorable_Code_Point}]/gu, "");
  // Passing through upper case joins letters that have two lower-case forms, such as "ß" and "ss".
  const folded = visible.toLowerCase().toUpperCase().toLowerCase().normalize("NFKD");
  // The Turkish "İ" becomes an "i" with a second dot.
  return folded.replaceAll("i\u0307", "i");
}

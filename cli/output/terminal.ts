// What the CLI prints. Results go to stdout and everything else to stderr. Text from users and models stays text.

/** Escapes whatever could move a terminal's cursor, reorder its text or hide in it. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\u{${code}}` : `\\u${code.padStart(4, "0")}`;
  });
}

/** One line of results. A line break within it is escaped, so that a value cannot pose as another line. */
export function print(line = ""): void {
  process.stdout.write(`${printable(line)}\n`);
}

export function printJson(value: unknown): void {
  const escapeUnits = (character: string) =>
    character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  process.stdout.write(`${JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escapeUnits)}\n`);
}

/** A remark for the person at the terminal, which may have several lines. */
export function remark(text: string): void {
  process.stderr.write(`${text.split("\n").map(printable).join("\n")}\n`);
}

/** Resolves once the stream has handed on all that was written to it, or has lost its reader. */
export function flushed(stream: NodeJS.WriteStream): Promise<void> {
  return new Promise((resolve) => stream.write("", () => resolve()));
}

/** Await this between lines of a long output, so that a slow reader does not make them pile up in memory. */
export async function drained(): Promise<void> {
  if (process.stdout.writableNeedDrain) await flushed(process.stdout);
}

/** Rows of cells in columns. The last cell of a row is not padded. */
export function printTable(rows: string[][], indent = ""): void {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  for (const row of cells) {
    print(`${indent}${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd());
  }
}

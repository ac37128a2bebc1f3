// "Did you mean", for a name that is nearly right.

/** The end of a sentence about an unknown name: the nearest known one, else a short list of them, else nothing. */
export function suggest(name: string, known: Iterable<string>): string {
  const candidates = [...known];
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    const isCutShort = name.length > 3 && candidate.startsWith(name);
    const distance = isCutShort ? 1 : editDistance(name.slice(0, 100).toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  if (best !== undefined) return `; did you mean ${best}?`;
  return candidates.length > 0 && candidates.length <= 12 ? `; expected one of ${candidates.join(", ")}` : "";
}

/** Insertions, deletions, changes and swaps of neighbours. */
function editDistance(from: string, to: string): number {
  const rows = [Array.from({ length: to.length + 1 }, (_, column) => column)];
  const cell = (row: number, column: number) => rows[row]?.[column] ?? Infinity;
  for (let row = 1; row <= from.length; row++) {
    const cells = [row];
    rows.push(cells);
    for (let column = 1; column <= to.length; column++) {
      const change = cell(row - 1, column - 1) + (from[row - 1] === to[column - 1] ? 0 : 1);
      const isSwap = from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1];
      const swap = isSwap ? cell(row - 2, column - 2) + 1 : Infinity;
      cells.push(Math.min(change, swap, cell(row - 1, column) + 1, cell(row, column - 1) + 1));
    }
  }
  return cell(from.length, to.length);
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** By nearest rank. NaN for no values. */
export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

/** One line of JSON, to two decimals. */
export function printFigures(line: object): void {
  console.log(
    JSON.stringify(line, (_key, value) => (typeof value === "number" ? Math.round(value * 100) / 100 : value)),
  );
}

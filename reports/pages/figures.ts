// Formats numbers for people, the same in every locale.

export const NO_FIGURE = "-";

/** A share that is not exactly 0 or 1 is never shown as if it were. */
export function percent(share: number | null): string {
  if (share === null) return NO_FIGURE;
  if (share > 0 && share < 0.0005) return share < 0.00005 ? "<0.01%" : `${(share * 100).toFixed(2)}%`;
  if (share < 1 && share >= 0.9995) return share >= 0.99995 ? ">99.99%" : `${(share * 100).toFixed(2)}%`;
  return `${(share * 100).toFixed(1)}%`;
}

export function figure(value: number | null, decimals = 0): string {
  if (value === null) return NO_FIGURE;
  const [whole = "", fraction] = value.toFixed(decimals).split(".");
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, ",");
  return fraction ? `${grouped}.${fraction}` : grouped;
}

/** A short form for an axis: 1500 becomes 1.5k. */
export function compact(value: number): string {
  const [size, suffix] = SUFFIXES.find(([least]) => Math.abs(value) >= least) ?? [1, ""];
  return `${Number((value / size).toPrecision(3))}${suffix}`;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${figure(count)} ${count === 1 ? noun : plural}`;
}

const SUFFIXES: [number, string][] = [
  [1e12, "T"],
  [1e9, "G"],
  [1e6, "M"],
  [1e3, "k"],
];

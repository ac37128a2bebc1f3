// Chooses an axis's ticks, and places values along it.

export interface Axis {
  ticks: number[];
  logarithmic: boolean;
  /** From 0 at the first tick to 1 at the last. */
  place(value: number): number;
}

/** Values that span more than this ratio would flatten each other on an even axis. */
const WIDE_RATIO = 300;
const MAX_TICKS = 6;

/** From zero to a round number. No tick is closer to the next than `finest`. */
export function evenAxis(values: number[], finest = 0): Axis {
  const largest = Math.max(...values, 0) || 1;
  const magnitude = 10 ** Math.floor(Math.log10(largest / MAX_TICKS));
  const gaps = [1, 2, 5, 10].map((multiple) => Math.max(finest, multiple * magnitude));
  const gap = gaps.find((candidate) => largest / candidate <= MAX_TICKS) ?? largest;
  const count = Math.ceil(largest / gap - 1e-9);
  const ticks = Array.from({ length: count + 1 }, (_, index) => index * gap);
  return { ticks, logarithmic: false, place: (value) => value / (count * gap) };
}

/** Even, unless the values are all positive and span many powers of ten. */
export function fittingAxis(values: number[], finest = 0): Axis {
  const [smallest, largest] = [Math.min(...values), Math.max(...values)];
  if (!(smallest > 0 && largest / smallest > WIDE_RATIO)) return evenAxis(values, finest);
  const first = Math.floor(Math.log10(smallest) + 1e-9);
  const span = Math.ceil(Math.log10(largest)) - first;
  const stride = Math.ceil(span / (MAX_TICKS + 1));
  const count = Math.ceil(span / stride);
  const ticks = Array.from({ length: count + 1 }, (_, index) => 10 ** (first + index * stride));
  return { ticks, logarithmic: true, place: (value) => (Math.log10(value) - first) / (count * stride) };
}

// Chooses an axis's ticks, and places values along it.

export interface Axis {
  ticks: number[];
  logarithmic: boolean;
  /** The value's position, from 0 at the first tick to 1 at the last. */
  place(value: number): number;
}

/** On a linear axis, the small ones among values that span more than this ratio could not be told apart. */
const WIDE_RATIO = 300;
const MAX_TICKS = 6;

/** An axis from zero to a round number. Ticks are at least `finest` apart. */
export function evenAxis(values: number[], finest = 0): Axis {
  const largest = Math.max(...values, 0) || 1;
  const magnitude = 10 ** Math.floor(Math.log10(largest / MAX_TICKS));
  const gaps = [1, 2, 5, 10].map((multiple) => Math.max(finest, multiple * magnitude));
  const gap = gaps.find((candidate) => largest / candidate <= MAX_TICKS) ?? largest;
  const count = Math.ceil(largest / gap - 1e-9);
  const ticks = Array.from({ length: count + 1 }, (_, index) => index * gap);
  return { ticks, logarithmic: false, place: (value) => value / (count * gap) };
}

/** A logarithmic axis if the values are all positive and span many powers of ten, and otherwise a linear axis. */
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

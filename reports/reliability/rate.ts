// A counted share, with its 95% Wilson interval.

export interface Rate {
  count: number;
  of: number;
  /** Null where nothing was counted. */
  rate: number | null;
  low: number;
  high: number;
}

const Z = 1.959964;

export function rate(count: number, of: number): Rate {
  if (of === 0) return { count, of, rate: null, low: 0, high: 1 };
  const centre = (count + Z ** 2 / 2) / (of + Z ** 2);
  const reach = (Z * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4)) / (of + Z ** 2);
  return {
    count,
    of,
    rate: count / of,
    low: count === 0 ? 0 : centre - reach,
    high: count === of ? 1 : centre + reach,
  };
}

export function ratio(amount: number, of: number): number | null {
  return of === 0 ? null : amount / of;
}

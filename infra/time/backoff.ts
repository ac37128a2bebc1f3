/**
 * Exponential back-off: how long to wait after this many failures in a row. The wait is `firstMs` after the first
 * failure (or none), and doubles with each further one, up to `longestMs`. It has no jitter, so a core may use it.
 */
export function backoffMs(failures: number, { firstMs, longestMs }: { firstMs: number; longestMs: number }): number {
  return Math.min(firstMs * 2 ** Math.max(0, failures - 1), longestMs);
}

/** Doty-Humphrey's sfc32 generator, uniform on [0, 1). Node has no generator that takes a seed. */
export function seededRandom(seed: number): () => number {
  let [a, b, c, counter] = [0x9e3779b9, seed >>> 0, Math.floor(seed / 2 ** 32), 1];
  const next = () => {
    const result = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  };
  // Nearby seeds give similar numbers at first, so those numbers are discarded.
  for (let round = 0; round < 16; round++) next();
  return next;
}

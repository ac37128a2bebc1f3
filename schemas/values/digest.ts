// Short hashes that name things: inputs, plans, policies, effect keys.
import { hash } from "node:crypto";

/** The first `length` hex digits of the SHA-256 of `text`. The default keeps 128 bits. */
export function digest(text: string | Buffer, length = 32): string {
  return hash("sha256", text).slice(0, length);
}

/** Every service must agree on this, so it never changes. */
export function partitionOf(scope: string, partitions: number): number {
  return partitions === 1 ? 0 : Number.parseInt(digest(scope, 8), 16) % partitions;
}

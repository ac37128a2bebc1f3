// The running hash of one partition's records. It keeps the hash as it was at each length that a head names.
import { createHash } from "node:crypto";
import type { LogRecord } from "../../infra/log/port.ts";

export class RunningHash {
  /** How many records have been added. */
  length = 0;
  readonly #hash = createHash("sha256");
  readonly #noted = new Map<number, string | undefined>();
  readonly #sizes = Buffer.alloc(8);

  constructor(lengths: number[]) {
    for (const length of lengths) this.#noted.set(length, length === 0 ? this.#now() : undefined);
  }

  add({ seal, body }: LogRecord): void {
    this.#sizes.writeUInt32BE(seal.length, 0);
    this.#sizes.writeUInt32BE(body.length, 4);
    this.#hash.update(this.#sizes).update(seal).update(body);
    if (this.#noted.has(++this.length)) this.#noted.set(this.length, this.#now());
  }

  /** `length` must have been given to the constructor. If fewer records were added, this is the hash of them all. */
  at(length = this.length): { end: number; hash: string } {
    return { end: Math.min(length, this.length), hash: this.#noted.get(length) ?? this.#now() };
  }

  #now(): string {
    return this.#hash.copy().digest("hex");
  }
}

// An inbox has no chain, but each writer numbers its events, so a gap shows that a record is gone.
import { isSignedBy, type Keyring } from "../../infra/keys/keyring.ts";
import type { StoredRecord } from "../../infra/log/port.ts";
import { type Address, openSeal, writerOf } from "../../infra/stream/seal.ts";

const MAX_UNREADABLE_KEPT = 10_000;

export class Sequences {
  readonly #writers = new Map<string, { last: number; offset: number }>();
  readonly #unreadable: { offset: number; writer: string | undefined }[] = [];

  last(writer: string): number {
    return this.#writers.get(writer)?.last ?? 0;
  }

  advance(writer: string, last: number, offset: number): void {
    if (last > this.last(writer)) this.#writers.set(writer, { last, offset });
  }

  /** A record that its writer did sign keeps its numbers, though nobody acts on it. */
  setAside(address: Address, record: StoredRecord, keyring: Keyring): void {
    const seal = openSeal(address, record);
    const signer = seal && keyring.certificates.get(seal.keyId);
    if (signer && isSignedBy(signer.key, seal)) {
      if (seal.first === this.last(writerOf(seal)) + 1)
        this.advance(writerOf(seal), seal.first + seal.count - 1, record.offset);
    } else if (this.#unreadable.length < MAX_UNREADABLE_KEPT) {
      this.#unreadable.push({ offset: record.offset, writer: seal && writerOf(seal) });
    }
  }

  /** The offset of the unreadable record that most likely held the writer's next event. */
  unreadableAfter(writer: string): number | undefined {
    const after = this.#writers.get(writer)?.offset ?? -1;
    const candidates = this.#unreadable.filter(({ offset }) => offset > after);
    return (candidates.find((candidate) => candidate.writer === writer) ?? candidates[0])?.offset;
  }
}

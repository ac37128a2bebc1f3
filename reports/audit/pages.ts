// Reads one partition a page ahead, so that signatures are checked on other threads while this one decides.
import { verify } from "node:crypto";
import type { Keyring } from "../../infra/keys/keyring.ts";
import type { Log, StoredRecord } from "../../infra/log/port.ts";
import type { CheckedSeal, Reader } from "../../infra/stream/reader.ts";
import { type Address, openSeal } from "../../infra/stream/seal.ts";

/** A log, and whom it trusts. */
export interface Source {
  log: Log;
  keyring: Keyring;
  logId: string;
  partitions: number;
  /** False in a simulation, whose clock cannot wait for a thread. */
  threads: boolean;
}

export interface Page {
  records: StoredRecord[];
  /** By index. Where there is none, the reader checks the seal itself. */
  seals: (CheckedSeal | undefined)[];
}

export class Pages {
  readonly #source: Source;
  readonly #address: Address;
  readonly #reader: Reader;
  #ahead: Promise<Page> | undefined;

  constructor(source: Source, address: Address, reader: Reader) {
    this.#source = source;
    this.#address = address;
    this.#reader = reader;
  }

  /** `from` is where the last page ended. Nothing is read ahead from `goal` on. */
  async next(from: number, goal: number): Promise<Page> {
    const loading = this.#ahead ?? this.#load(from);
    this.#ahead = undefined;
    const page = await loading;
    const after = from + page.records.length;
    if (after > from && after < goal) {
      this.#ahead = this.#load(after);
      this.#ahead.catch(() => {}); // thrown when that page is asked for
    }
    return page;
  }

  async #load(from: number): Promise<Page> {
    const { topic, partition } = this.#address;
    const records = await this.#source.log.read(topic, partition, from);
    await this.#reader.prepare(records);
    const seals = this.#source.threads ? await Promise.all(records.map((record) => this.#check(record))) : [];
    return { records, seals };
  }

  #check(record: StoredRecord): Promise<CheckedSeal | undefined> | undefined {
    const seal = openSeal(this.#address, record);
    const signer = seal && this.#source.keyring.certificates.get(seal.keyId);
    if (!signer) return undefined;
    return new Promise((resolve) => {
      verify(null, seal.digest, signer.key, seal.signature, (error, authentic) =>
        resolve(error ? undefined : { seal, authentic }),
      );
    });
  }
}

// Reads one partition a page ahead, so that other threads check signatures while this thread recomputes decisions.
import { verify } from "node:crypto";
import type { Keyring } from "../../infra/keys/keyring.ts";
import type { Log, StoredRecord } from "../../infra/log/port.ts";
import type { CheckedSeal, RecordChecker } from "../../infra/stream/record-checker.ts";
import { openSeal, type PartitionAddress } from "../../infra/stream/seal.ts";

/** A log, with the keys that may sign its records. */
export interface SignedLog {
  log: Log;
  keyring: Keyring;
  logId: string;
  partitions: number;
  /** Whether to check signatures on other threads. False in a simulation, whose clock cannot wait for a thread. */
  threads: boolean;
}

export interface CheckedPage {
  records: StoredRecord[];
  /** The checked seal of the record at the same index. If it is undefined, the reader checks that seal itself. */
  seals: (CheckedSeal | undefined)[];
}

export class Pages {
  readonly #source: SignedLog;
  readonly #address: PartitionAddress;
  readonly #reader: RecordChecker;
  #ahead: Promise<CheckedPage> | undefined;

  constructor(source: SignedLog, address: PartitionAddress, reader: RecordChecker) {
    this.#source = source;
    this.#address = address;
    this.#reader = reader;
  }

  /** `from` must be the offset at which the last page ended. No page that starts at `targetEnd` or later is prefetched. */
  async next(from: number, goal: number): Promise<CheckedPage> {
    const loading = this.#ahead ?? this.#load(from);
    this.#ahead = undefined;
    const page = await loading;
    const after = from + page.records.length;
    if (after > from && after < goal) {
      this.#ahead = this.#load(after);
      this.#ahead.catch(() => {}); // The next call awaits this promise, and throws its error.
    }
    return page;
  }

  async #load(from: number): Promise<CheckedPage> {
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

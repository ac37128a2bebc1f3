// Whom a log trusts, as read from its `keys` topic.

import { type KeyObject, verify } from "node:crypto";
import { FORMAT_VERSION, type InboxEntry, type Of } from "../../schemas/batches.ts";
import { LogError } from "../../schemas/errors.ts";
import { KeyEvent } from "../../schemas/events/keys.ts";
import type { KeyKind } from "../../schemas/topics.ts";
import type { Log, StoredRecord } from "../log/port.ts";
import { decode } from "../stream/codec.ts";
import { formatIn, type OpenedSeal, openSeal, type PartitionAddress } from "../stream/seal.ts";
import { keyIdOf, publicKeyObject } from "./signer.ts";

export type Genesis = Of<KeyEvent, "LogCreated">;
export type Restore = Of<KeyEvent, "RestoreDeclared">;

/** Who signed something, as a core sees it. */
export interface Identity {
  principal: string;
  kind: KeyKind;
  roles: string[];
}

export const OPERATOR = { principal: "operator", kind: "operator" as const, roles: [] };

export interface Certificate extends Identity {
  keyId: string;
  key: KeyObject;
  /** Once retired: where its authority ends in each partition. */
  ends: Map<string, number> | undefined;
}

export const placeOf = ({ topic, partition }: Omit<PartitionAddress, "logId">) => `${topic}/${partition}`;

export function isSignedBy(key: KeyObject, seal: OpenedSeal): boolean {
  return verify(null, seal.digest, key, seal.signature);
}

export class Keyring {
  genesis: Genesis | undefined;
  /** The format in which the log was created. */
  firstFormat: number | undefined;
  /** The latest, if the log was ever restored from a backup. */
  restore: Restore | undefined;
  /** When an operator last said that the clocks are right, and that journals which are ahead may go back. */
  clockResetAt: number | undefined;
  readonly certificates = new Map<string, Certificate>();
  /** Offsets in `keys` of records that the root did not sign. */
  readonly setAside: number[] = [];
  readonly #voided = new Set<string>();
  readonly #log: Log;
  #offset = 0;

  constructor(log: Log) {
    this.#log = log;
  }

  /** Reads to the end. A key is certified before it signs, so one that is still unknown after this has no authority. */
  async refresh(): Promise<void> {
    for (;;) {
      const page = await this.#log.read("keys", 0, this.#offset);
      if (page.length === 0) return;
      this.#take(page);
    }
  }

  /** Keeps up with retirements until `signal` aborts. */
  async follow(signal: AbortSignal): Promise<void> {
    for (;;) {
      const page = await this.#log.wait("keys", 0, this.#offset, signal);
      if (page.length === 0) return;
      this.#take(page);
    }
  }

  isVoided(address: PartitionAddress, offset: number): boolean {
    return this.#voided.has(`${placeOf(address)}/${offset}`);
  }

  #take(page: StoredRecord[]): void {
    for (const record of page) {
      if (record.offset < this.#offset) continue;
      const event = this.#authenticate(record);
      if (event) this.#apply(event);
      else this.setAside.push(record.offset);
      this.#offset = record.offset + 1;
    }
  }

  #authenticate(record: StoredRecord): KeyEvent | undefined {
    const event = eventOf(record);
    const genesis = this.genesis ?? (event?.type === "LogCreated" ? event : undefined);
    const seal = genesis && openSeal({ logId: genesis.logId, topic: "keys", partition: 0 }, record);
    if (!seal || !isSignedByRoot(genesis, seal)) return undefined;
    if (seal.format > FORMAT_VERSION) {
      throw new LogError(
        `${this.#log.location} holds format ${seal.format}, and this release reads up to ${FORMAT_VERSION}. Upgrade Pawl.`,
      );
    }
    this.firstFormat ??= seal.format;
    return event;
  }

  #apply(event: KeyEvent): void {
    if (event.type === "LogCreated") {
      this.genesis ??= event;
    } else if (event.type === "KeyCertified") {
      const { principal, kind, roles, publicKey } = event;
      const keyId = keyIdOf(publicKey);
      // The first certificate holds for good: a later one would change the meaning of old records.
      if (this.certificates.has(keyId)) return;
      this.certificates.set(keyId, { keyId, principal, kind, roles, key: publicKeyObject(publicKey), ends: undefined });
    } else if (event.type === "KeyRetired") {
      const certificate = this.certificates.get(event.keyId);
      if (certificate) certificate.ends ??= new Map(event.ends.map((end) => [placeOf(end), end.offset]));
    } else if (event.type === "RestoreDeclared") {
      this.restore = event;
    } else if (event.type === "ClockReset") {
      this.clockResetAt = event.at;
    } else {
      this.#voided.add(`${placeOf(event)}/${event.offset}`);
    }
  }
}

function eventOf(record: StoredRecord): KeyEvent | undefined {
  try {
    return KeyEvent.parse((decode("keys", formatIn(record.seal), record.body).entries[0] as InboxEntry).event);
  } catch {
    return undefined;
  }
}

function isSignedByRoot(genesis: Genesis, seal: OpenedSeal): boolean {
  try {
    return isSignedBy(publicKeyObject(genesis.rootKey), seal);
  } catch {
    return false; // a would-be genesis whose root key is no key
  }
}

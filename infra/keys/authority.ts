// What the holder of the root key does: create a log, and certify, rotate and retire the other keys.
import type { KeyObject } from "node:crypto";
import { FORMAT_VERSION } from "../../schemas/batches.ts";
import { InputError, LogError } from "../../schemas/errors.ts";
import type { KeyEvent } from "../../schemas/events/keys.ts";
import { type Journal, partitionsOf, TOPICS } from "../../schemas/topics.ts";
import type { Log } from "../log/port.ts";
import { encode } from "../stream/codec.ts";
import { SESSION_BYTES, seal } from "../stream/seal.ts";
import type { Clock } from "../time/clock.ts";
import { claimsOf } from "./claims.ts";
import type { Certificate, Genesis, Identity, Keyring } from "./keyring.ts";
import { privateKeyFromSeed, type Signer, signerOf } from "./signer.ts";
import type { Vault } from "./vault.ts";

/** A private key, with what the log says of it. */
export interface Credential {
  signer: Signer;
  identity: Identity;
}

export class Authority {
  readonly #log: Log;
  readonly #keyring: Keyring;
  readonly #vault: Vault;
  readonly #clock: Clock;

  constructor(log: Log, keyring: Keyring, vault: Vault, clock: Clock) {
    this.#log = log;
    this.#keyring = keyring;
    this.#vault = vault;
    this.#clock = clock;
  }

  /** Writes the genesis record unless there is one. Of several processes that race, the first in the log wins. */
  async found(partitions: number): Promise<void> {
    const inForce = await this.#log.create(partitions);
    await this.#keyring.refresh();
    if (this.#keyring.genesis) return;
    if ((await this.#log.end("missions", 0)) > 0) {
      throw new LogError(`${this.#log.location} holds records but no valid genesis: keys[0] offset 0 is damaged.`);
    }
    const root = signerOf(this.#vault.get("root") ?? this.#vault.add("root", this.#newKey()));
    const logId = this.#clock.random(16).toString("hex");
    await this.#write(root, logId, { type: "LogCreated", logId, partitions: inForce, rootKey: root.publicKey });
  }

  /** The key at hand for a principal, if the log trusts it. */
  held(principal: string, vault = this.#vault): Credential | undefined {
    const key = vault.get(principal);
    const signer = key && signerOf(key);
    const identity = signer && this.#keyring.certificates.get(signer.keyId);
    return identity && !identity.ends ? { signer, identity } : undefined;
  }

  /** Whether `credential` can succeed. */
  canBe(principal: string): boolean {
    return this.held(principal) !== undefined || this.#root() !== undefined;
  }

  /** The principal's key in `vault`. Where the root key is at hand, a missing one is made and certified. */
  async credential(identity: Identity, vault = this.#vault): Promise<Credential> {
    const { principal, kind } = identity;
    const stored = vault.get(principal);
    if (!stored || !this.#keyring.certificates.has(signerOf(stored).keyId)) {
      const root = this.#requireRoot(`There is no trusted key for "${principal}" in ${vault.location}`);
      await this.#certify(root, stored ?? vault.add(principal, this.#newKey()), identity);
    }
    const credential = this.held(principal, vault);
    if (!credential) throw new InputError(`The key of "${principal}" is retired. Run: pawl keys rotate ${principal}`);
    if (credential.identity.kind !== kind) {
      throw new InputError(`The key named "${principal}" is of kind ${credential.identity.kind}, not ${kind}.`);
    }
    return credential;
  }

  /** Gives a principal a new key. The old one stays valid, for services that still run with it, until it is retired. */
  async rotate(identity: Identity, vault = this.#vault): Promise<string> {
    const key = this.#newKey();
    await this.#certify(this.#requireRoot("A key cannot be rotated"), key, identity);
    vault.replace(identity.principal, key);
    return signerOf(key).keyId;
  }

  /** Refuses a key that holds a claim, because its service would go on acting with no record of it. */
  async retire(certificate: Certificate): Promise<void> {
    const { keyId, principal } = certificate;
    const root = this.#requireRoot("A key cannot be retired");
    const claims = await claimsOf(certificate, this.#log, this.#keyring, this.#genesis());
    if (claims.length > 0) {
      throw new InputError(
        `The key ${keyId} holds the claim on ${claims.join(", ")}. ` +
          `Run pawl keys rotate ${principal}, start the ${principal} with its new key, and then retire this one.`,
      );
    }
    const ends = [];
    for (const topic of TOPICS) {
      for (let partition = 0; partition < partitionsOf(topic, this.#genesis().partitions); partition++) {
        ends.push({ topic, partition, offset: await this.#log.end(topic, partition) });
      }
    }
    await this.#write(root, this.#genesis().logId, { type: "KeyRetired", keyId, ends });
  }

  async void(topic: Journal, partition: number, offset: number): Promise<void> {
    const root = this.#requireRoot("A record cannot be voided");
    await this.#write(root, this.#genesis().logId, { type: "RecordVoided", topic, partition, offset });
  }

  async declareRestore(at: number, open: boolean): Promise<void> {
    const root = this.#requireRoot("A restore cannot be declared");
    await this.#write(root, this.#genesis().logId, { type: "RestoreDeclared", at, open });
  }

  async resetClock(at: number): Promise<void> {
    await this.#write(this.#requireRoot("The clock cannot be reset"), this.#genesis().logId, {
      type: "ClockReset",
      at,
    });
  }

  #certify(root: Signer, key: KeyObject, { principal, kind, roles }: Identity): Promise<void> {
    const { publicKey } = signerOf(key);
    return this.#write(root, this.#genesis().logId, { type: "KeyCertified", publicKey, principal, kind, roles });
  }

  async #write(root: Signer, logId: string, event: KeyEvent): Promise<void> {
    const session = this.#clock.random(SESSION_BYTES).toString("base64url");
    const fields = {
      format: FORMAT_VERSION,
      keyId: root.keyId,
      session,
      epoch: 0,
      core: 0,
      first: 1,
      count: 1,
      parent: "",
    };
    const body = encode("keys", { entries: [{ at: this.#clock.now(), after: [], event }] });
    await this.#log.append("keys", 0, seal({ logId, topic: "keys", partition: 0 }, fields, body, root));
    await this.#keyring.refresh();
  }

  #root(): Signer | undefined {
    const key = this.#vault.get("root");
    const signer = key && signerOf(key);
    return signer?.publicKey === this.#genesis().rootKey ? signer : undefined;
  }

  #requireRoot(problem: string): Signer {
    const root = this.#root();
    if (root) return root;
    throw new InputError(
      `${problem}: the root key of ${this.#log.location} is not in ${this.#vault.location}. ` +
        "Point --keys at the folder that the log was created with, or copy this principal's key from it.",
    );
  }

  #genesis(): Genesis {
    if (!this.#keyring.genesis) throw new LogError(`${this.#log.location} has no genesis record.`);
    return this.#keyring.genesis;
  }

  #newKey(): KeyObject {
    return privateKeyFromSeed(this.#clock.random(32));
  }
}

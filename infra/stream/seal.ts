// The seal of a record: who wrote it, where it stands in their sequence, and their signature.
// Its layout is the same in every format, so that an old reader can tell a newer record from a forged one.
import { hash } from "node:crypto";
import type { Topic } from "../../schemas/topics.ts";
import type { Signer } from "../keys/signer.ts";
import type { LogRecord } from "../log/port.ts";

/** What a signature is bound to, so that a record cannot be carried to another log, topic or partition. */
export interface PartitionAddress {
  logId: string;
  topic: Topic;
  partition: number;
}

export interface Seal {
  format: number;
  keyId: string;
  /** Random for each writer, so that two processes with one key never take each other's records for their own. */
  session: string;
  /** In a journal: the claim that it was written under, and the version of the core that decided. Else 0. */
  epoch: number;
  core: number;
  /** The number of its first event, and how many it holds. A journal record with none is a claim. */
  first: number;
  count: number;
  /** The chain's head before it, in hex. Empty in a claim and in an inbox. */
  parent: string;
}

export interface OpenedSeal extends Seal {
  digest: Buffer;
  signature: Buffer;
}

export const SESSION_BYTES = 6;
const FIXED_BYTES = 32;
const HASH_BYTES = 32;
const SIGNATURE_BYTES = 64;

export function seal(
  address: PartitionAddress,
  fields: Seal,
  body: Buffer,
  signer: Signer,
): LogRecord & { digest: Buffer } {
  const header = Buffer.alloc(FIXED_BYTES + (fields.parent ? HASH_BYTES : 0));
  header.writeUInt16BE(fields.format, 0);
  header.write(fields.keyId, 2, 8, "base64url");
  header.write(fields.session, 10, SESSION_BYTES, "base64url");
  header.writeUInt32BE(fields.epoch, 16);
  header.writeUInt16BE(fields.core, 20);
  header.writeUIntBE(fields.first, 22, 6);
  header.writeUInt32BE(fields.count, 28);
  if (fields.parent) header.write(fields.parent, FIXED_BYTES, "hex");
  const digest = digestOf(address, header, body);
  return { seal: Buffer.concat([header, signer.sign(digest)]), body, digest };
}

/** Reads a seal without checking its signature. */
export function openSeal(address: PartitionAddress, record: LogRecord): OpenedSeal | undefined {
  const headerBytes = record.seal.length - SIGNATURE_BYTES;
  if (headerBytes !== FIXED_BYTES && headerBytes !== FIXED_BYTES + HASH_BYTES) return undefined;
  const header = record.seal.subarray(0, headerBytes);
  return {
    format: formatIn(header),
    keyId: keyIdIn(header),
    session: header.toString("base64url", 10, 16),
    epoch: header.readUInt32BE(16),
    core: header.readUInt16BE(20),
    first: firstIn(header),
    count: header.readUInt32BE(28),
    parent: header.toString("hex", FIXED_BYTES),
    digest: digestOf(address, header, record.body),
    signature: record.seal.subarray(headerBytes),
  };
}

export function formatIn(seal: Buffer): number {
  return seal.readUInt16BE(0);
}

export function firstIn(seal: Buffer): number {
  return seal.readUIntBE(22, 6);
}

export function keyIdIn(seal: Buffer): string {
  return seal.toString("base64url", 2, 10);
}

export function writerOf({ keyId, session }: Pick<Seal, "keyId" | "session">): string {
  return keyId + session;
}

function digestOf({ logId, topic, partition }: PartitionAddress, header: Buffer, body: Buffer): Buffer {
  const place = Buffer.from(`pawl\0${logId}\0${topic}\0${partition}\0${header.length}\0`);
  return hash("sha256", Buffer.concat([place, header, body]), "buffer");
}

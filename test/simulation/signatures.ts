// Stands in for node:crypto within infra/keys. Ed25519 would take most of a seed's time, so most seeds sign with a hash
// of the public key and the digest. That shows a changed record or the wrong key, though anyone could forge it.
import * as crypto from "node:crypto";
import { remembered } from "./reading.ts";

export * from "node:crypto";

export const signatures = { real: true };

const publicKeys = new Map<unknown, crypto.KeyObject>();
const names = new WeakMap<crypto.KeyObject, string>();

/** Remembered, since every process reads the same few keys. */
export function createPublicKey(source: crypto.KeyObject | crypto.JsonWebKeyInput): crypto.KeyObject {
  const name = source instanceof crypto.KeyObject ? source : source.key.x;
  const key = publicKeys.get(name) ?? crypto.createPublicKey(source);
  publicKeys.set(name, key);
  return key;
}

export function sign(algorithm: null, digest: Buffer, key: crypto.KeyObject): Buffer {
  return signatures.real ? crypto.sign(algorithm, digest, key) : keyedHash(key, digest);
}

/** Remembered too: `reading.ts` gives every process the same digest and signature for a record. */
export function verify(algorithm: null, digest: Buffer, key: crypto.KeyObject, signature: Buffer): boolean {
  return remembered(signature, [digest, key], () =>
    signatures.real ? crypto.verify(algorithm, digest, key, signature) : keyedHash(key, digest).equals(signature),
  );
}

function keyedHash(key: crypto.KeyObject, digest: Buffer): Buffer {
  const name = names.get(key) ?? String(key.export({ format: "jwk" }).x);
  names.set(key, name);
  return Buffer.from(crypto.hash("sha256", name + digest.toString("hex")), "latin1");
}

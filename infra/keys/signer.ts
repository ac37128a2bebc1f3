// Ed25519 keys, and the two ways to name one.
import { createHash, createPrivateKey, createPublicKey, type KeyObject, sign } from "node:crypto";

export interface Signer {
  readonly keyId: string;
  /** The raw key, base64url. */
  readonly publicKey: string;
  sign(digest: Buffer): Buffer;
}

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

export function privateKeyFromSeed(seed: Buffer): KeyObject {
  return createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
}

export function signerOf(privateKey: KeyObject): Signer {
  const publicKey = String(createPublicKey(privateKey).export({ format: "jwk" }).x);
  return { keyId: keyIdOf(publicKey), publicKey, sign: (digest) => sign(null, digest, privateKey) };
}

export function publicKeyObject(publicKey: string): KeyObject {
  return createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x: publicKey }, format: "jwk" });
}

/** The full hash, which an auditor pins. */
export function fingerprintOf(publicKey: string): string {
  return createHash("sha256").update(Buffer.from(publicKey, "base64url")).digest("hex");
}

/** The short name in seals. It only selects among keys that the root has certified. */
export function keyIdOf(publicKey: string): string {
  return Buffer.from(fingerprintOf(publicKey), "hex").toString("base64url", 0, 8);
}

// The headers of the Standard Webhooks specification, with its symmetric signature.
import { createHmac } from "node:crypto";
import { InputError } from "../../../schemas/errors.ts";

const SHORTEST_KEY_BYTES = 24;

export function keyOfSecret(secret: string): Buffer {
  const [, base64 = ""] = /^whsec_([A-Za-z0-9+/]+={0,2})$/.exec(secret) ?? [];
  const key = Buffer.from(base64, "base64");
  if (key.length >= SHORTEST_KEY_BYTES) return key;
  throw new InputError(
    `A webhook's secret is "whsec_" and at least ${SHORTEST_KEY_BYTES} random bytes in base64. ` +
      'Make one with: echo "whsec_$(openssl rand -base64 32)"',
  );
}

/** There is one signature for each key, so that a receiver can move to a new secret with no gap. */
export function signedHeaders(id: string, body: string, keys: Buffer[], now: number): Record<string, string> {
  const timestamp = String(Math.floor(now / 1_000));
  const sign = (key: Buffer) => createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": keys.map((key) => `v1,${sign(key)}`).join(" "),
  };
}
